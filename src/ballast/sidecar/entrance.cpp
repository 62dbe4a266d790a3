#include "ballast/sidecar/entrance.hpp"

#include "ballast/sidecar/gateway.hpp"

namespace ballast::sidecar {

void Entrance::lead_to(Shift& shift, const Door& door) {
  shift_ = &shift;
  door_ = &door;
  proxy_ = door.dependency ? &shift.proxy(*door.dependency) : nullptr;
  use_ = shift.use();
}

std::unique_ptr<http::Handler> Entrance::serve(http::ServerStream& stream) {
  std::unique_ptr<http::Handler> handler =
      proxy_ != nullptr ? proxy_->serve(stream) : serve_at_gateway(*shift_, stream);
  if (handler) handler->keep(shift_->use());
  return handler;
}

void Entrance::reject(http::ServerStream& stream, const http::Rejection& rejection) {
  refuse(stream, problem_for(rejection), shift_->proxy(0).journal(), door_->purpose);
}

}  // namespace ballast::sidecar

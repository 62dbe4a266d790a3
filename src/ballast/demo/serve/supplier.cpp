#include "ballast/demo/serve/supplier.hpp"

#include "ballast/demo/delayed_reply.hpp"

namespace ballast::demo {

Supplier::Supplier(net::Loop& loop, std::string_view name, std::uint16_t port, Duration work)
    : loop_{loop}, name_{name}, port_{port}, work_{work}, random_{port} {
  set(Condition::healthy);
}

void Supplier::set(Condition condition) {
  if (condition == Condition::down) {
    server_.reset();
  } else if (!server_) {
    server_.emplace(loop_, static_cast<http::Service&>(*this), port_);
  }
  condition_ = condition;
}

std::unique_ptr<http::Handler> Supplier::serve(http::ServerStream& stream) {
  const bool fails =
      condition_ == Condition::failing || (condition_ == Condition::flaky && random_.fraction() < 0.2);
  const Duration work =
      condition_ == Condition::slow ? std::chrono::seconds{3} : scaled(work_, 0.5 + random_.fraction());
  return std::make_unique<DelayedReply>(stream, fails ? 503 : 200, after(loop_.now(), work));
}

}  // namespace ballast::demo

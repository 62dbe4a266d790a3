#pragma once

#include <memory>

#include "ballast/sidecar/shift.hpp"

namespace ballast::sidecar {

/// One worker's side of a door. Connections stay with it through reloads, and each request goes to the shift
/// that it leads to by then.
class Entrance final : public http::Service, Pinned {
 public:
  /// `door` belongs to the shift's generation.
  void lead_to(Shift& shift, const Door& door);

  [[nodiscard]] const Door& door() const { return *door_; }

  [[nodiscard]] std::unique_ptr<http::Handler> serve(http::ServerStream& stream) override;
  void reject(http::ServerStream& stream, const http::Rejection& rejection) override;

 private:
  Shift* shift_ = nullptr;
  const Door* door_ = nullptr;
  Proxy* proxy_ = nullptr;  // null at the gateway
  http::Use use_;
};

}  // namespace ballast::sidecar

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ballast/http/service.hpp"
#include "ballast/net/descriptor.hpp"

namespace ballast::sidecar::admin {

inline constexpr std::string_view token_variable = "BALLAST_ADMIN_TOKEN";

/// Empty if there is none. Throws `std::runtime_error` if it could not travel in a header.
[[nodiscard]] std::string token_from_environment();

/// Decides which requests the admin port obeys.
class Guard {
 public:
  /// `sockets` listen on `host`. `token` may be empty.
  Guard(std::span<const net::Descriptor> sockets, std::string host, std::string token);

  /// Other hosts can reach the port, and there is no token to tell an operator by.
  [[nodiscard]] bool refuses_all_changes() const { return exposed_ && token_.empty(); }

  [[nodiscard]] std::optional<http::Rejection> vet_reading(const http::Head& request) const;
  [[nodiscard]] std::optional<http::Rejection> vet_change(const http::Head& request) const;

 private:
  [[nodiscard]] bool is_our_name(std::string_view authority) const;

  bool exposed_;
  std::string host_;
  std::string token_;
};

}  // namespace ballast::sidecar::admin

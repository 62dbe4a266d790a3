#pragma once

#include <string>
#include <string_view>

#include "ballast/http/service.hpp"

namespace ballast::sidecar::admin {

inline constexpr std::string_view json_type = "application/json";

struct Reply {
  unsigned status = 200;
  std::string_view type = "text/plain; charset=utf-8";
  std::string body{};
  /// The methods to use instead, with a 405.
  std::string_view allow{};
};

/// A JSON object whose `error` says why.
[[nodiscard]] Reply error_reply(const http::Rejection& rejection);

[[nodiscard]] Reply no_such_page();
/// `allow` lists the methods to use instead.
[[nodiscard]] Reply wrong_method(std::string_view allow);
/// One of the files that are built into the program, or else a 404.
[[nodiscard]] Reply file_reply(std::string_view path);

void send_reply(http::ServerStream& stream, const Reply& reply);

}  // namespace ballast::sidecar::admin

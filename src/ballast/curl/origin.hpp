#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ballast::detail {

/// An endpoint as libcurl needs it.
struct Origin {
  /// A request's path follows it.
  std::string url{};
  std::string unix_socket{};
  bool is_secure = false;

  /// Of "host:port", "unix:PATH", or an HTTP or HTTPS URL with no query.
  [[nodiscard]] static std::optional<Origin> read(std::string_view address);
};

}  // namespace ballast::detail

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <curl/curl.h>

#include "ballast/library/client/headers.hpp"

namespace ballast {

struct HttpRequest {
  std::string method = "GET";
  /// With its query, and percent-encoded. It names no host, because the policy chooses that.
  std::string path = "/";
  HeaderList headers{};
  std::string body{};

  /// Why it cannot be sent, if it cannot.
  [[nodiscard]] std::optional<std::string> flaw() const;
};

/// The value of a call if its status is below 400, and otherwise the cause of its error.
struct HttpResponse {
  unsigned status = 200;
  HeaderList headers{};
  std::string body{};

  /// Empty if there is none.
  [[nodiscard]] std::string header(std::string_view name) const {
    return value_of(headers, name).value_or("");
  }
  /// Such as "HTTP 503".
  [[nodiscard]] std::string message() const { return "HTTP " + std::to_string(status); }
};

/// The cause of an attempt that had no whole reply.
struct CurlError {
  CURLcode code = CURLE_OK;
  std::string text{};

  [[nodiscard]] const std::string& message() const { return text; }
};

}  // namespace ballast

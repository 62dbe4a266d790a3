#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <curl/curl.h>

#include "ballast/library/client/setup.hpp"

namespace ballast {

struct CurlOptions {
  /// Where to send if the policy has no endpoints.
  std::string address{};
  /// Whether requests carry their deadline, retries and priority. By default they do, except to `https://`.
  std::optional<bool> propagate{};
  /// Whether GET, PUT and their kin are as safe as RFC 9110 says. Otherwise only the terms say what is.
  bool trust_methods = true;
  std::vector<unsigned> retry_statuses = detail::usual_retry_statuses();
  /// The largest body of a reply.
  std::size_t max_body = std::size_t{16} << 20;
  /// Sets certificates, credentials, a proxy and the like on each attempt's handle, on the calling thread.
  std::function<void(CURL*)> configure{};
};

}  // namespace ballast

#pragma once

#include <utility>
#include <vector>

#include "ballast/curl/message.hpp"
#include "ballast/curl/options.hpp"
#include "ballast/curl/origin.hpp"
#include "ballast/curl/session.hpp"
#include "ballast/library/policy.hpp"

namespace ballast {

/// Makes HTTP requests under a policy, with libcurl. It keeps connections open, so keep it. Thread-safe.
class CurlClient : Pinned {
 public:
  /// Throws `std::invalid_argument` if there is no endpoint, or one that cannot be read.
  explicit CurlClient(Policy policy, CurlOptions options = {});

  /// As `Policy::call`. Unless the terms say that the request is safer than a write, its method decides.
  template <detail::Fallback F = detail::NoFallback>
  Result<HttpResponse> call(Terms terms, const HttpRequest& request, F&& fallback = {}) const {
    if (!terms.safety) terms.safety = safety_of(request);
    detail::Reply<HttpResponse> last;
    const Ending ending = drive(terms, request, detail::has_fallback<std::remove_reference_t<F>>, last);
    return detail::conclude(*policy_.state(), *terms.safety, ending, last, fallback);
  }

  template <detail::Fallback F = detail::NoFallback>
  Result<HttpResponse> call(const HttpRequest& request, F&& fallback = {}) const {
    return call(Terms{}, request, std::forward<F>(fallback));
  }

 private:
  [[nodiscard]] Safety safety_of(const HttpRequest& request) const;
  Ending drive(const Terms& terms, const HttpRequest& request, bool can_fall_back,
               detail::Reply<HttpResponse>& last) const;

  const Policy policy_;
  const CurlOptions options_;
  std::vector<detail::Origin> origins_;
  mutable detail::IdleSessions sessions_;
};

}  // namespace ballast

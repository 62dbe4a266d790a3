#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include <curl/curl.h>

#include "ballast/core/bulkhead/bulkhead.hpp"

namespace ballast::detail {

/// Where one call at a time runs its transfers, and the connections that earlier calls left open. libcurl
/// cannot share a connection between threads.
class CurlSession final : public Waker, Pinned {
 public:
  explicit CurlSession(std::size_t endpoints);
  ~CurlSession() { curl_multi_cleanup(multi_); }

  /// Ends a `turn`, from any thread.
  void wake() noexcept override { curl_multi_wakeup(multi_); }

  /// Waits for at most `span` until there is something to do, and does it.
  void turn(Duration span);

  [[nodiscard]] CURLM* multi() const { return multi_; }
  /// When an endpoint last replied.
  [[nodiscard]] Instant& last_heard(std::size_t endpoint) { return last_heard_.at(endpoint); }

 private:
  std::vector<Instant> last_heard_;
  CURLM* const multi_;
};

/// The sessions that no call is using. Thread-safe.
class IdleSessions {
 public:
  /// The one whose connections are the freshest, or a new one.
  [[nodiscard]] std::unique_ptr<CurlSession> take(std::size_t endpoints);
  void keep(std::unique_ptr<CurlSession> session);

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<CurlSession>> sessions_;
};

}  // namespace ballast::detail

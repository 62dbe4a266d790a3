#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "ballast/config/model.hpp"
#include "ballast/http/fetch.hpp"
#include "ballast/net/dial.hpp"

namespace ballast::sidecar {

/// Checks one target over HTTP, TCP or gRPC health, each time that it is asked to. Its owner decides when,
/// and what the results add up to (see `CheckRecord`). Destroying it cancels a check.
///
/// Each check has a connection of its own, so it shows that the target still accepts them, and holds none of
/// the target's threads in between.
class Probe final : net::Watcher, Pinned {
 public:
  struct Result {
    enum class Verdict : std::uint8_t {
      passed,
      failed,
      /// This process was held up or had no descriptor to spare, which says nothing about the target.
      unknown,
    };

    Verdict verdict = Verdict::passed;
    /// Unless it passed, such as "it answered 503". It holds no text of the target's, or of the request's.
    std::string why{};

    /// Of a check whose time has run out: a failure, unless this process slept through the deadline.
    [[nodiscard]] static Result overdue(Instant deadline, Instant now, std::string why);
  };

  /// Runs from the loop, and never from `check`. It may destroy the probe, or start the next check.
  using OnDone = std::move_only_function<void(Result)>;

  /// For a probe that names its own address. Throws `net::TlsError` if TLS cannot be set up.
  Probe(net::Loop& loop, const config::Probe& config);
  /// For another target. gRPC is spoken over HTTP/2 whatever the `protocol`.
  Probe(net::Loop& loop, config::Probe config, net::Target target, http::Protocol protocol);

  /// Starts a check, in place of any that is running.
  void check(OnDone on_done);
  void cancel();

 private:
  void wake() override;
  [[nodiscard]] http::Fetch::Request request() const;
  [[nodiscard]] Result judge(const http::Fetch::Result& reply) const;
  [[nodiscard]] Result timed_out() const;
  void finish(Result result);

  net::Loop& loop_;
  const config::Probe config_;
  OnDone on_done_;
  Instant deadline_;
  // For TCP:
  std::optional<net::Host> host_;
  std::optional<net::Dial> dial_;
  net::Timer timer_;
  // For the others:
  std::optional<http::Pool> pool_;
  std::optional<http::Fetch> fetch_;
};

}  // namespace ballast::sidecar

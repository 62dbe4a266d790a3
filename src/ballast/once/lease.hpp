#pragma once

#include <chrono>
#include <cstdint>
#include <expected>
#include <memory>
#include <stop_token>
#include <string>

#include "ballast/durable/leases/candidate.hpp"

namespace ballast {

using durable::NoLease;

/// The right to be the only one, among all that share a store, that does what the lease's name stands for. It
/// renews itself until it is lost, released or destroyed.
///
/// A process can be paused between any check and its write, so send `token()` with each write, and have the
/// resource refuse lower ones.
class [[nodiscard]] Lease {
 public:
  struct Options {
    /// `sqlite:PATH`, `postgres://…`, `etcd://HOST:PORT,…` or `etcds://…`.
    std::string store;
    std::string name;
    /// How long the others wait after a holder has died.
    Duration ttl = std::chrono::seconds{10};
    /// What `ballast lease list` shows. By default, the host and the process.
    std::string holder{};
  };

  class Outcome;

  /// Waits for its turn, and through any outage of the store.
  static Outcome acquire(const Options& options, std::stop_token stop = {});
  static Outcome acquire(const Options& options, Instant deadline, std::stop_token stop = {});
  /// Asks once.
  static Outcome try_acquire(const Options& options);

  /// Higher than that of every earlier holder. Renewals keep it.
  [[nodiscard]] std::int64_t token() const& { return token_; }
  /// Once false, it stays false.
  [[nodiscard]] bool held() const& { return holder_ && holder_->holds(); }
  /// Fires when the lease is lost or released. Its callbacks run on the lease's thread, and must not release
  /// it.
  [[nodiscard]] std::stop_token stop_token() const& { return ended_; }
  /// Empty while it is held.
  [[nodiscard]] std::string why_ended() const { return holder_ ? holder_->why_ended() : "it was moved from"; }

  // A temporary is released before these could be of use.
  void token() const&& = delete;
  void held() const&& = delete;
  void stop_token() const&& = delete;

  /// Lets the next holder in at once, so the work must have stopped. If the store cannot be reached, the
  /// lease is left to expire.
  void release();

 private:
  explicit Lease(std::unique_ptr<durable::Holder> holder);

  std::int64_t token_;
  std::stop_token ended_;
  std::unique_ptr<durable::Holder> holder_;
};

/// It has to be kept in a variable: `if (Lease::try_acquire(…))` would release the lease before its body ran.
class [[nodiscard]] Lease::Outcome : public std::expected<Lease, NoLease> {
 public:
  using expected::expected;

  [[nodiscard]] bool has_value() const& { return expected::has_value(); }
  explicit operator bool() const& { return has_value(); }
  Lease* operator->() & { return expected::operator->(); }
  const Lease* operator->() const& { return expected::operator->(); }

  void has_value() const&& = delete;
  explicit operator bool() const&& = delete;
  void operator->() const&& = delete;
};

}  // namespace ballast

#pragma once

#include <algorithm>
#include <chrono>

#include "ballast/sidecar/proxy/upload.hpp"

namespace ballast::sidecar {

/// Keeps time for a stream whose reply has not begun. The policy's timeout would end a healthy one, so it is
/// paused, and only silence counts.
class Vigil {
 public:
  /// Learns how the request's body is going, and returns whether the timeout is to be paused.
  bool watch(Upload::Status status, bool has_moved, const config::Rules& rules, Instant now) {
    // Once its request is whole, nothing but the file can tell a quiet stream from a call that hangs.
    const bool is_certain = rules.streaming.value_or(false);
    if (status == Upload::Status::done && !is_certain) {
      end();
      return false;
    }
    if (!has_lasted_) lasts_at_ = std::min(lasts_at_, after(now, long_lived));
    if (status == Upload::Status::starved) {
      silent_at_ = never;  // the upload has its own patience with the caller
    } else if (has_moved || silent_at_ == never) {
      silent_at_ = after(now, is_certain ? rules.idle_timeout
                                         : std::min<Duration>(rules.policy.timeout, rules.idle_timeout));
    }
    return true;
  }

  /// The attempt that it watched has ended.
  void end() { silent_at_ = lasts_at_ = never; }

  [[nodiscard]] Instant next_wake() const { return std::min(silent_at_, lasts_at_); }
  [[nodiscard]] bool has_fallen_silent(Instant now) const { return now >= silent_at_; }

  /// True once, when the stream has proved to be long-lived.
  [[nodiscard]] bool has_just_lasted(Instant now) {
    if (now < lasts_at_) return false;
    lasts_at_ = never;
    return has_lasted_ = true;
  }

 private:
  static constexpr Duration long_lived = std::chrono::seconds{1};

  Instant silent_at_ = never;
  Instant lasts_at_ = never;
  bool has_lasted_ = false;
};

}  // namespace ballast::sidecar

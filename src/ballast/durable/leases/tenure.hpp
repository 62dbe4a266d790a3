#pragma once

#include <algorithm>

#include "ballast/core/time.hpp"

namespace ballast::durable {

/// What the holder of a lease must do when. It does no I/O and reads no clock.
///
/// The store starts the `ttl` when a request reaches it, which is after it was sent. So every span here is
/// counted from `asked`, a time taken before sending, and a slow answer can only shorten the tenure:
///
///     asked          renew           stand down   have stopped   the earliest expiry
///     0              50%             80%          90%            100% of ttl
class Tenure {
 public:
  Tenure(Duration ttl, Instant asked) : ttl_{ttl} { count_from(asked); }

  [[nodiscard]] bool holds(Instant now) const { return now < stand_down_at_; }
  /// Of a grant that has just arrived. If not, too little of it is left to start work with.
  [[nodiscard]] bool is_fresh(Instant now) const { return now < renew_at_; }

  [[nodiscard]] Instant renew_at() const { return renew_at_; }
  /// It does not wait for a renewal that is under way.
  [[nodiscard]] Instant stand_down_at() const { return stand_down_at_; }
  /// The time that work has to stop, after standing down.
  [[nodiscard]] Duration grace() const { return ttl_ / 10; }

  /// An answer that comes after standing down changes nothing: the work has been told to stop.
  void renewed(Instant asked, Instant now) {
    if (holds(now)) count_from(asked);
  }
  /// The store did not say whether the lease still stands.
  void renewal_failed(Instant now) { renew_at_ = after(now, ttl_ / 40); }
  void end(Instant now) { stand_down_at_ = std::min(stand_down_at_, now); }

 private:
  void count_from(Instant asked) {
    renew_at_ = after(asked, ttl_ / 2);
    stand_down_at_ = after(asked, ttl_ - 2 * grace());
  }

  Duration ttl_;
  Instant renew_at_;
  Instant stand_down_at_;
};

}  // namespace ballast::durable

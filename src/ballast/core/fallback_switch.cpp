#include "ballast/core/fallback_switch.hpp"

namespace ballast {
namespace {

/// While some calls fall back and some succeed, the fallback is still active.
constexpr Duration recovered_after = std::chrono::seconds{1};

}  // namespace

void FallbackSwitch::force(FallbackForce force, Instant until) {
  if (force == FallbackForce::none) force = standing_;
  std::unique_lock lock{mutex_};
  until_ = force == standing_ ? never : until;
  const bool changed = force_.exchange(force) != force;
  lock.unlock();
  if (changed && on_change_) on_change_(force);
}

[[gnu::cold, gnu::noinline]] FallbackForce FallbackSwitch::expire(Instant now) {
  std::unique_lock lock{mutex_};
  if (now < until_) return force_;
  until_ = never;
  force_ = standing_;
  lock.unlock();
  if (on_change_) on_change_(standing_);
  return standing_;
}

void FallbackSwitch::note_fallback(Instant now) {
  if (has_recovered(now)) active_since_.store(now, std::memory_order_relaxed);
  last_used_.store(now, std::memory_order_relaxed);
  succeeded_.store(false, std::memory_order_relaxed);
}

bool FallbackSwitch::has_recovered(Instant now) const {
  return succeeded_ && now >= after(last_used_, recovered_after);
}

FallbackStatus FallbackSwitch::status(Instant now) {
  static_cast<void>(forced(now));
  const std::scoped_lock lock{mutex_};
  return {.force = force_,
          .forced_until = until_,
          .active_for = has_recovered(now) ? Duration::zero() : between(active_since_, now)};
}

}  // namespace ballast

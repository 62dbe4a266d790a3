#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "ballast/core/pinned.hpp"
#include "ballast/core/tenants/tenant.hpp"
#include "ballast/core/time.hpp"

namespace ballast {

struct TenantTableStatus {
  std::size_t tracked = 0;
  /// Calls that found the table full, and shared one limit.
  std::uint64_t overflowed = 0;
};

/// A limit for each tenant, for at most `capacity` of them besides the named ones. Thread-safe.
///
/// A tenant is forgotten only when nobody holds its limit and a new one would be no more generous, so
/// forgetting grants nothing. If nobody can be forgotten, newcomers share one limit.
template <class Limit>
class TenantTable : Pinned {
 public:
  using Handle = std::shared_ptr<Limit>;
  /// Whether a limit that has been unused for this long is as good as new.
  using CanForget = bool (*)(Limit& limit, Duration unused, Instant now);

  TenantTable(std::size_t capacity, std::function<Handle()> make, CanForget can_forget)
      : capacity_{capacity}, make_{std::move(make)}, can_forget_{can_forget}, overflow_{make_()} {}

  /// Gives a tenant a limit that is never forgotten. Call this before `find`.
  void name(Tenant tenant, Handle limit) { named_[tenant.key()] = std::move(limit); }

  [[nodiscard]] Handle find(Tenant tenant, Instant now) {
    if (const auto named = named_.find(tenant.key()); named != named_.end()) return named->second;
    const std::scoped_lock lock{mutex_};
    if (const auto known = places_.find(tenant.key()); known != places_.end()) {
      entries_.splice(entries_.end(), entries_, known->second);
      known->second->used = now;
      return known->second->limit;
    }
    forget_some(now);
    if (entries_.size() >= capacity_) {
      ++overflowed_;
      return overflow_;
    }
    entries_.push_back({.key = tenant.key(), .used = now, .limit = make_()});
    places_.emplace(tenant.key(), std::prev(entries_.end()));
    return entries_.back().limit;
  }

  [[nodiscard]] TenantTableStatus status() {
    const std::scoped_lock lock{mutex_};
    return {.tracked = entries_.size(), .overflowed = overflowed_};
  }

  /// Before the first `find`: gives each tenant of `earlier` a limit here, and calls `carry(ours, theirs)`
  /// with the two handles.
  void take_over(TenantTable& earlier, const auto& carry) {
    const auto adopt = [&](std::uint64_t key, Instant used, const Handle& theirs) {
      if (const auto named = named_.find(key); named != named_.end()) return carry(named->second, theirs);
      if (entries_.size() >= capacity_) return;
      entries_.push_back({.key = key, .used = used, .limit = make_()});
      places_.emplace(key, std::prev(entries_.end()));
      carry(entries_.back().limit, theirs);
    };
    for (const auto& [key, limit] : earlier.named_) adopt(key, Instant{}, limit);
    carry(overflow_, earlier.overflow_);
    std::unique_lock lock{earlier.mutex_};
    const std::vector<Entry> entries{earlier.entries_.begin(), earlier.entries_.end()};
    overflowed_ = earlier.overflowed_;
    lock.unlock();  // its calls go on meanwhile
    for (const auto& [key, used, limit] : entries) adopt(key, used, limit);
  }

 private:
  struct Entry {
    std::uint64_t key;
    Instant used;
    Handle limit;
  };

  /// Looks at a few of the least recently used, so that no call does much work.
  void forget_some(Instant now) {
    constexpr int looks = 4;
    constexpr Duration likely_to_return = std::chrono::minutes{1};
    for (int look = 0; look < looks && !entries_.empty(); ++look) {
      Entry& oldest = entries_.front();
      const Duration unused = between(oldest.used, now);
      if (entries_.size() < capacity_ && unused < likely_to_return) return;
      // Copying the handle orders this after the last holder's use of the limit.
      if (oldest.limit.use_count() == 1 && can_forget_(*Handle{oldest.limit}, unused, now)) {
        places_.erase(oldest.key);
        entries_.pop_front();
      } else {
        entries_.splice(entries_.end(), entries_, entries_.begin());
      }
    }
  }

  const std::size_t capacity_;
  const std::function<Handle()> make_;
  const CanForget can_forget_;
  Handle overflow_;
  std::unordered_map<std::uint64_t, Handle> named_;

  std::mutex mutex_;
  std::list<Entry> entries_;  // the least recently used first
  std::unordered_map<std::uint64_t, typename std::list<Entry>::iterator> places_;
  std::uint64_t overflowed_ = 0;
};

}  // namespace ballast

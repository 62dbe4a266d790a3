#include "ballast/core/stale/store.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace ballast {

std::size_t StaleStore::cost_of(const StaleKey& key, std::size_t bytes) {
  // The links of two nodes, the value's control block, and the allocator's headers.
  constexpr std::size_t bookkeeping = sizeof(Entries::value_type) + 192;
  return bookkeeping + key.subject.size() + key.asker.size() + std::min(bytes, SIZE_MAX / 2);
}

void StaleStore::keep(StaleKey key, std::shared_ptr<const void> value, std::size_t bytes, Mark began,
                      Instant now) {
  const std::size_t cost = cost_of(key, bytes);
  if (cost > largest()) return drop(key);
  key.subject.shrink_to_fit();
  key.asker.shrink_to_fit();

  const std::scoped_lock lock{mutex_};
  if (began < std::max(last_drop(key.subject), last_drop(key.subject, key.asker))) return;
  if (const auto old = entries_.find(key); old != entries_.end()) {
    if (began < old->second.began) return;
    erase(old);
  }
  auto& [stored, entry] = *entries_.try_emplace(std::move(key)).first;
  entry = {.value = std::move(value),
           .cost = cost,
           .began = began,
           .kept = now,
           .use = uses_.insert(uses_.end(), &stored)};
  kept_bytes_ += cost;
  make_room();
}

std::optional<StaleStore::Found> StaleStore::find(const StaleKey& key, Duration max_age, Instant now) {
  const std::scoped_lock lock{mutex_};
  const auto found = entries_.find(key);
  if (found == entries_.end()) return std::nullopt;
  const Entry& entry = found->second;
  const Duration age = between(entry.kept, now);
  if (age > max_age) return std::nullopt;
  uses_.splice(uses_.end(), uses_, entry.use);
  return Found{.value = entry.value, .age = age};
}

void StaleStore::drop(const StaleKey& key) {
  const std::scoped_lock lock{mutex_};
  last_drop(key.subject, key.asker) = mark();
  if (const auto entry = entries_.find(key); entry != entries_.end()) erase(entry);
}

void StaleStore::drop_subject(std::string_view subject) {
  const StaleKey first{.subject = std::string{subject}};
  const std::scoped_lock lock{mutex_};
  last_drop(subject) = mark();
  auto entry = entries_.lower_bound(first);
  while (entry != entries_.end() && entry->first.subject == subject) entry = erase(entry);
}

std::size_t StaleStore::bytes() const {
  const std::scoped_lock lock{mutex_};
  return kept_bytes_ + room_bytes_;
}

StaleStore::Entries::iterator StaleStore::erase(Entries::iterator entry) {
  kept_bytes_ -= entry->second.cost;
  uses_.erase(entry->second.use);
  return entries_.erase(entry);
}

void StaleStore::make_room() {
  while (kept_bytes_ + room_bytes_ > limit_) erase(entries_.find(*uses_.front()));
}

StaleStore::Mark& StaleStore::last_drop(std::string_view subject, std::string_view asker) {
  const std::hash<std::string_view> hash;
  return drops_[((hash(subject) * 31) + hash(asker)) % drops_.size()];
}

bool StaleStore::Room::grow_to(std::size_t bytes) {
  if (bytes <= bytes_) return true;
  const std::scoped_lock lock{store_.mutex_};
  if (bytes - bytes_ > (store_.limit_ / 4) - store_.room_bytes_) return false;
  store_.room_bytes_ += bytes - std::exchange(bytes_, bytes);
  store_.make_room();
  return true;
}

void StaleStore::Room::release() {
  if (bytes_ == 0) return;
  const std::scoped_lock lock{store_.mutex_};
  store_.room_bytes_ -= std::exchange(bytes_, 0);
}

}  // namespace ballast

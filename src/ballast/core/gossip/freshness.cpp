#include "ballast/core/gossip/freshness.hpp"

#include <algorithm>

namespace ballast::gossip {

std::uint64_t Freshness::time_at(Instant now) const {
  return static_cast<std::uint64_t>(between(born_, now).count());
}

std::uint64_t Freshness::next_time(Instant now) {
  return last_time_ = std::max(last_time_ + 1, time_at(now));
}

std::optional<Stamp> Freshness::echo_for(Id member, Instant now) const {
  const auto found = echoes_.find(member);
  if (found == echoes_.end() || between(found->second.heard, now) > span_ / 2) return std::nullopt;
  return found->second.stamp;
}

std::optional<Drop> Freshness::objection(const Message& message, Instant now) {
  if (now >= next_sweep_) sweep(now);
  const bool is_stale = message.echo.boot != boot_ || message.echo.time > last_time_ ||
                        message.echo.time + static_cast<std::uint64_t>(span_.count()) < time_at(now);
  // Anyone can send what was recorded long ago, so that must leave room for the living.
  const std::size_t room = is_stale ? max_senders_ / 2 : max_senders_;
  if (senders_.size() >= room && !senders_.contains(message.sender.boot))
    return is_stale ? Drop::stale : Drop::overflow;
  if (!note_time(message, now)) return Drop::replayed;
  if (is_stale) return Drop::stale;

  const Id sender = id_of(message.sender.name);
  if (echoes_.size() >= max_senders_ && !echoes_.contains(sender)) return Drop::overflow;
  echoes_[sender] = {.stamp = {.boot = message.sender.boot, .time = message.time}, .heard = now};
  return std::nullopt;
}

bool Freshness::note_time(const Message& message, Instant now) {
  constexpr std::size_t kept_times = 32;
  auto& [times, heard] = senders_[message.sender.boot];
  const auto place = std::ranges::lower_bound(times, message.time);
  const bool is_known = place != times.end() && *place == message.time;
  if (is_known || (times.size() == kept_times && place == times.begin())) return false;
  times.insert(place, message.time);
  if (times.size() > kept_times) times.erase(times.begin());
  heard = now;
  return true;
}

/// Whatever a forgotten sender had accepted echoes a stamp that has expired.
void Freshness::sweep(Instant now) {
  const auto is_forgotten = [&](const auto& entry) { return between(entry.second.heard, now) / 2 > span_; };
  std::erase_if(senders_, is_forgotten);
  std::erase_if(echoes_, is_forgotten);
  next_sweep_ = after(now, span_);
}

}  // namespace ballast::gossip

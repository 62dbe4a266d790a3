#include "ballast/core/gossip/roster.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>

namespace ballast::gossip {
namespace {

constexpr Id ids_per_part = (std::numeric_limits<Id>::max() / Roster::parts) + 1;

}  // namespace

const Member* Roster::find(Id id) const {
  const auto found = members_.find(id);
  return found != members_.end() ? &found->second : nullptr;
}

bool Roster::put(const Member& member, Instant now) {
  const Id id = id_of(member.name);
  if (const Member* held = find(id)) {
    toggle(id, *held);
  } else if (members_.size() >= limit_) {
    if (gone_since_.empty()) return false;
    const auto oldest =
        std::ranges::min_element(gone_since_, {}, [](const auto& gone) { return gone.second; });
    members_.erase(oldest->first);
    gone_since_.erase(oldest);
  }
  toggle(id, members_.insert_or_assign(id, member).first->second);
  if (member.is_present()) {
    gone_since_.erase(id);
  } else {
    gone_since_.emplace(id, now);
  }
  ++version_;
  return true;
}

void Roster::toggle(Id id, const Member& member) {
  if (!member.is_present()) return;
  const std::uint64_t hash = Random{Random{id ^ member.boot}.bits() ^ member.incarnation}.bits();
  digests_.at(id / ids_per_part) ^= static_cast<std::uint32_t>(hash);
  if (member.state != State::alive) return;
  if (const auto place = std::ranges::lower_bound(ring_, id); place != ring_.end() && *place == id) {
    ring_.erase(place);
  } else {
    ring_.insert(place, id);
  }
}

void Roster::forget_those_gone_for(Duration memory, Instant now) {
  version_ += std::erase_if(gone_since_, [&](const auto& gone) {
    return between(gone.second, now) >= memory && members_.erase(gone.first) > 0;
  });
}

std::vector<Id> Roster::successors(Id self, std::size_t count) const {
  std::vector<Id> found;
  const auto first = static_cast<std::size_t>(std::ranges::upper_bound(ring_, self) - ring_.begin());
  for (std::size_t step = 0; step < std::min(count, ring_.size()); ++step) {
    if (const Id id = ring_[(first + step) % ring_.size()]; id != self) found.push_back(id);
  }
  return found;
}

std::vector<Id> Roster::sample(Id self, std::size_t count, Random& random) const {
  if (ring_.size() <= count) return successors(self, count);
  std::vector<Id> found;
  while (found.size() < count) {
    const Id id = ring_[random.below(static_cast<std::uint32_t>(ring_.size()))];
    if (id != self && std::ranges::count(found, id) == 0) found.push_back(id);
  }
  return found;
}

std::uint32_t Roster::digest() const {
  return std::accumulate(digests_.begin(), digests_.end(), std::uint32_t{0}, std::bit_xor{});
}

std::vector<Member> Roster::part(std::size_t index) const {
  std::vector<Member> found;
  for (auto at = members_.lower_bound(index * ids_per_part);
       at != members_.end() && at->first / ids_per_part == index; ++at) {
    found.push_back(at->second);
  }
  return found;
}

}  // namespace ballast::gossip

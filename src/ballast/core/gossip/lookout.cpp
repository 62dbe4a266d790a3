#include "ballast/core/gossip/lookout.hpp"

#include <algorithm>

namespace ballast::gossip {
namespace {

constexpr int shortest_inquiry = 3;
/// The witnesses may all have gone too, and the last member must not wait for them for ever.
constexpr int longest_inquiry = 25;
constexpr int rounds_per_vouch = 5;

}  // namespace

Lookout::Orders Lookout::round(const Roster& roster, Instant now) {
  now = clock_.read(now);
  Orders orders{.ping = roster.successors(self_, watched)};
  // A suspect has left the ring. It is kept only so that its phi can be shown.
  std::erase_if(watches_, [&](const auto& watch) {
    const Member* member = roster.find(watch.first);
    return std::ranges::count(orders.ping, watch.first) == 0 &&
           (member == nullptr || member->state != State::suspect);
  });
  const PhiDetector fresh{{.interval = settings_.interval, .threshold = settings_.threshold}, now};
  for (const Id member : orders.ping) {
    Watch& watch = watches_.try_emplace(member, Watch{.detector = fresh}).first->second;
    watch.awaits_beat = true;
    if (watch.vouched_rounds > 0) {
      --watch.vouched_rounds;
    } else if (watch.inquiry && is_conclusive(*watch.inquiry, roster.alive())) {
      watch.inquiry.reset();
      orders.accuse.push_back(member);
    } else if (watch.detector.suspects(now)) {
      ++(watch.inquiry ? *watch.inquiry : watch.inquiry.emplace(Inquiry{})).rounds;
      orders.doubt.push_back(member);
    }
  }
  return orders;
}

bool Lookout::is_conclusive(const Inquiry& inquiry, std::size_t alive) const {
  const std::size_t witnesses = std::max<std::size_t>(alive, 2) - 2;
  const bool is_confirmed = inquiry.deniers.size() >= std::min(settings_.confirmations, witnesses);
  return inquiry.rounds >= (is_confirmed ? shortest_inquiry : longest_inquiry);
}

void Lookout::heard(Id member, Instant now) {
  const auto found = watches_.find(member);
  if (found == watches_.end()) return;
  Watch& watch = found->second;
  if (std::exchange(watch.awaits_beat, false)) watch.detector.heard(clock_.read(now));
  watch.inquiry.reset();
}

void Lookout::vouched_for(Id member) {
  const auto found = watches_.find(member);
  if (found == watches_.end() || !found->second.inquiry) return;
  found->second.inquiry.reset();
  found->second.vouched_rounds = rounds_per_vouch;
}

void Lookout::denied(Id member, Id witness) {
  const auto found = watches_.find(member);
  if (found != watches_.end() && found->second.inquiry) found->second.inquiry->deniers.insert(witness);
}

std::optional<double> Lookout::phi(Id member, Instant now) const {
  const auto found = watches_.find(member);
  if (found == watches_.end()) return std::nullopt;
  return found->second.detector.suspicion(WakingClock{clock_}.read(now));
}

}  // namespace ballast::gossip

#include <bit>

#include "ballast/core/gossip/node.hpp"

// What a node does of its own accord. None of it grows with the group.

namespace ballast::gossip {
namespace {

constexpr std::size_t gossip_fanout = 3;
constexpr int pages_per_round = 16;
constexpr int rounds_per_favour = 3;
constexpr std::size_t most_lost = 32;
constexpr std::uint64_t rounds_per_search = 5;
/// However large the group, about this many of its members search at a time.
constexpr std::uint32_t searchers = 20;

}  // namespace

void Node::advance(Instant now) {
  if (now < next_round_) return;
  // Rounds that were missed are not made up for.
  const bool is_late = between(next_round_, now) > settings_.interval / 2;
  next_round_ = after(is_late ? now : next_round_, settings_.interval);
  may_compare_ = true;
  pages_left_ = pages_per_round;
  if (self_.is_present()) {
    hear_cases(now);
    keep_watch(now);
    do_favours(now);
    seek_the_absent(now);
  }
  spread_rumours(now);
  if (++rounds_ % rounds_per_search == 0) roster_.forget_those_gone_for(settings_.memory, now);
}

std::size_t Node::rounds_to_spread() const { return std::bit_width(roster_.alive()); }

void Node::keep_watch(Instant now) {
  const Lookout::Orders orders = lookout_.round(roster_, now);
  for (const Id member : orders.ping) send(member, {.kind = Kind::ping}, now);
  for (const Id member : orders.doubt) {
    const Errand ask{.kind = Kind::ask, .subject = roster_.find(member)->name};
    for (const Id witness : roster_.sample(id_, settings_.confirmations + 1, random_)) {
      if (witness != member) send(witness, ask, now);
    }
  }
  for (const Id member : orders.accuse) suspect(*roster_.find(member), Source::news, now);
}

void Node::hear_cases(Instant now) {
  const Docket::Orders orders = docket_.round(rounds_to_spread() / 2);
  for (const Id member : orders.summon) send(member, {.kind = Kind::ping}, now);
  for (const Id member : orders.convict) {
    Member convicted = *roster_.find(member);
    convicted.state = State::dead;
    roster_.put(convicted, now);
    ++counts_.convictions;
    std::erase(lost_, convicted.name);
    lost_.push_back(std::move(convicted.name));
    if (lost_.size() > most_lost) lost_.pop_front();
  }
}

void Node::do_favours(Instant now) {
  for (auto& [asker, subject, rounds] : favours_) {
    if (++rounds < rounds_per_favour) {
      send(subject, {.kind = Kind::ping}, now);
    } else {
      send(asker, {.kind = Kind::deny, .subject = subject}, now);
    }
  }
  std::erase_if(favours_, [](const Favour& favour) { return favour.rounds >= rounds_per_favour; });
}

/// With nothing to tell, one exchange still shows whether anything was missed.
void Node::spread_rumours(Instant now) {
  for (const Id member : roster_.sample(id_, rumours_.empty() ? 1 : gossip_fanout, random_))
    send(member, {.kind = Kind::gossip}, now);
}

void Node::seek_the_absent(Instant now) {
  const auto alive = static_cast<std::uint32_t>(roster_.alive());
  const bool is_alone = alive == 1;
  if (!is_alone && (rounds_ % rounds_per_search != 0 || random_.below(alive) >= searchers)) return;
  const auto seek_among = [&](const auto& addresses, std::size_t count) {
    std::vector<const std::string*> absent;
    for (const std::string& address : addresses) {
      const Member* member = roster_.find(id_of(address));
      if (member == nullptr || !member->is_present()) absent.push_back(&address);
    }
    const std::uint64_t first = random_.rough_bits();
    for (std::size_t step = 0; step < std::min(count, absent.size()); ++step)
      send(*absent[(first + step) % absent.size()], {.kind = Kind::gossip}, now);
  };
  seek_among(seeds_, is_alone ? gossip_fanout : 1);
  seek_among(lost_, 1);
}

}  // namespace ballast::gossip

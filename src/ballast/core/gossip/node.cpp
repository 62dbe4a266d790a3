#include "ballast/core/gossip/node.hpp"

#include <cmath>
#include <stdexcept>
#include <tuple>

// What a node believes, and which news changes that.

namespace ballast::gossip {
namespace {

Offer within_limits(Offer offer) {
  if (offer.size() > longest_offer)
    throw std::invalid_argument{"a member's service, endpoint and zone may have 255 bytes together"};
  return offer;
}

Duration freshness_span(const Settings& settings) {
  return std::max<Duration>(scaled(settings.interval, 25), std::chrono::seconds{5});
}

/// Every member must come to the same answer, whatever order the reports arrive in.
bool supersedes(const Member& one, const Member& other) {
  return std::tie(one.incarnation, one.state, one.boot) >
         std::tie(other.incarnation, other.state, other.boot);
}

}  // namespace

Node::Node(std::string name, Offer offer, const Settings& settings, const Seal& seal, std::uint64_t seed,
           Instant now)
    : settings_{settings},
      seal_{&seal},
      random_{seed},
      self_{.name = std::move(name), .boot = random_.bits() | 1U, .offer = within_limits(std::move(offer))},
      id_{id_of(self_.name)},
      roster_{settings.max_members},
      freshness_{self_.boot, freshness_span(settings), 2 * settings.max_members, now},
      lookout_{id_, settings, now},
      next_round_{now} {
  if (self_.name.empty() || self_.name.size() > longest_name)
    throw std::invalid_argument{"a member's name must have from 1 to 64 bytes"};
  if (settings.interval <= Duration::zero() || settings.threshold <= 0 ||
      !std::isfinite(settings.threshold) || settings.max_members == 0) {
    throw std::invalid_argument{"gossip's `interval`, `threshold` and `max_members` must be above zero"};
  }
  roster_.put(self_, now);
}

void Node::adopt(std::span<const Member> members, Instant now) {
  for (Member member : members) {
    if (member.state == State::suspect) member.state = State::alive;  // its watchers will say so again
    learn(member, Source::roster, now);
  }
}

void Node::offer(Offer offer, Instant now) {
  if (offer == self_.offer || !self_.is_present()) return;
  self_.offer = within_limits(std::move(offer));
  outbid(self_.incarnation, now);
}

void Node::leave(Instant now) {
  if (!self_.is_present()) return;
  self_.state = State::left;
  outbid(self_.incarnation, now);
  // These need no greeting. Nothing will be sent again, so each is told more than once.
  constexpr int farewells = 3;
  for (int farewell = 0; farewell < farewells; ++farewell) {
    for (const Id member : roster_.successors(id_, Lookout::watched))
      send(member, {.kind = Kind::gossip}, now);
  }
}

void Node::outbid(std::uint32_t incarnation, Instant now) {
  self_.incarnation = incarnation + 1;
  record(self_, Source::news, now);
}

void Node::learn(const Member& news, Source source, Instant now) {
  if (news.name == self_.name) {
    if (self_.is_present() && news.incarnation >= self_.incarnation && news != self_)
      outbid(news.incarnation, now);
    return;
  }
  const Member* held = roster_.find(id_of(news.name));
  if (held != nullptr && !supersedes(news, *held)) return;
  if (news.state == State::alive) return record(news, source, now);

  if (held == nullptr || !held->is_present()) {
    // To copy the dead from each other's rosters would keep them remembered for ever.
    if (!news.is_present() && (held != nullptr || source == Source::news)) record(news, Source::roster, now);
    return;
  }
  const bool is_same_boot = news.boot == held->boot;
  if (news.state == State::left && is_same_boot) return record(news, source, now);
  // A death may have been judged from behind a partition, or be that of an earlier boot.
  Member accused = is_same_boot ? news : *held;
  accused.incarnation = news.incarnation;
  if (held->state == State::alive || held->incarnation < news.incarnation)
    suspect(std::move(accused), news.state == State::suspect ? source : Source::roster, now);
}

void Node::suspect(Member member, Source source, Instant now) {
  member.state = State::suspect;
  record(member, source, now);
  docket_.open(id_of(member.name));
  ++counts_.suspicions;
}

void Node::record(const Member& member, Source source, Instant now) {
  if (!roster_.put(member, now)) return count(Drop::overflow);
  const Id id = id_of(member.name);
  docket_.close(id);
  if (source == Source::news) rumours_.start(id);
}

}  // namespace ballast::gossip

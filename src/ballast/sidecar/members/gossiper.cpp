#include "ballast/sidecar/members/gossiper.hpp"

#include <system_error>

#include <fmt/ranges.h>

#include "ballast/config/load.hpp"
#include "ballast/sidecar/log.hpp"
#include "ballast/sidecar/seed.hpp"

namespace ballast::sidecar {
namespace {

constexpr double rounds_to_join = 25;

}  // namespace

Gossiper::Gossiper(net::Loop& loop, const Plan& plan, const gossip::Offer& offer, net::Descriptor socket,
                   std::span<const gossip::Member> known, net::Watcher& on_change)
    : loop_{loop},
      on_change_{on_change},
      has_inherited_{!known.empty()},
      keyring_{plan.keyring},
      node_{to_string(plan.file.members.advertise_gossip),
            offer,
            plan.file.members.rounds,
            keyring_,
            fresh_seed(),
            loop.now()},
      lonely_at_{after(loop.now(), scaled(plan.file.members.rounds.interval, rounds_to_join))},
      port_{std::in_place, loop, std::move(socket),
            [this](std::string_view datagram, const net::Address& sender) { receive(datagram, sender); }},
      timer_{loop, *this} {
  node_.adopt(known, loop.now());
  follow(plan, offer);
  timer_.set(loop.now());
}

void Gossiper::follow(const Plan& plan, const gossip::Offer& offer) {
  const config::Members& members = plan.file.members;
  keyring_ = plan.keyring;
  node_.offer(offer, loop_.now());
  if (std::exchange(listed_seeds_, members.seeds) == members.seeds) return;
  seeds_.clear();
  for (const config::Address& seed : members.seeds) {
    if (seed != members.advertise_gossip)
      seeds_.emplace_back(loop_, net::Target{.host = seed.host, .port = seed.port});
  }
}

void Gossiper::leave() {
  if (!port_) return;
  node_.leave(loop_.read_clock());
  follow_up();
  // A new process must not find this port busy once the others are free.
  stand_down();
}

void Gossiper::stand_down() {
  port_.reset();
  timer_.set(never);
}

void Gossiper::wake() {
  look_up_seeds();
  node_.advance(loop_.now());
  timer_.set(node_.next_wake());
  follow_up();
  report_solitude();
}

void Gossiper::report_solitude() {
  // A newcomer to a large group knows somebody long before it knows all.
  if (has_joined() || std::ranges::distance(node_.roster().members()) > 1) {
    if (std::exchange(is_lonely_, false)) log_info("members: this sidecar is no longer alone");
  } else if (loop_.now() >= lonely_at_) {
    lonely_at_ = never;
    is_lonely_ = true;
    std::vector<std::string> seeds;
    seeds.reserve(listed_seeds_.size());
    for (const config::Address& seed : listed_seeds_) seeds.push_back(to_string(seed));
    log_warning(
        fmt::format("members: no seed has answered, so this sidecar is alone; check that {} can be reached "
                    "over UDP, with the same key",
                    fmt::join(seeds, " or ")));
  }
}

void Gossiper::receive(std::string_view datagram, const net::Address& sender) {
  constexpr auto forged = std::to_underlying(gossip::Drop::forged);
  const std::uint64_t before = node_.counts().dropped[forged];
  node_.receive(datagram, loop_.now());
  if (node_.counts().dropped[forged] != before) {
    for (std::string& ip : net::spelled_out({sender})) {
      log_seldom("members: gossip under an unknown key was dropped",
                 fmt::format(", from {}; do all members have the same?",
                             to_string(config::Address{.host = std::move(ip), .port = sender.port()})));
    }
  }
  follow_up();
}

/// Every address of a name is a seed.
void Gossiper::look_up_seeds() {
  std::vector<std::string> addresses;
  for (net::Host& seed : seeds_) {
    for (std::string& ip : net::spelled_out(seed.addresses()))
      addresses.push_back(to_string(config::Address{.host = std::move(ip), .port = seed.target().port}));
  }
  node_.set_seeds(std::move(addresses));
}

/// Does what any call of the node may have left to do.
void Gossiper::follow_up() {
  for (const auto& [name, bytes] : node_.take_datagrams()) {
    const auto address = config::parse_address(name);
    if (!address) continue;
    for (const net::Address& to : net::resolve(address->host, address->port, AI_NUMERICHOST)) {
      if (const int error = port_->send(to, bytes); error != 0) {
        log_seldom("members: gossip cannot be sent: " + std::generic_category().message(error),
                   ", to " + name);
      }
    }
  }
  const std::uint64_t version = node_.roster().version();
  if (std::exchange(seen_version_, version) != version) on_change_.wake();
}

MembersView Gossiper::view(Instant now) const {
  MembersView view{.gossip = node_.counts()};
  for (const gossip::Member& member : node_.roster().members()) {
    view.rows.push_back(
        {.member = member, .is_self = member.name == node_.self().name, .phi = node_.phi(member.name, now)});
  }
  return view;
}

}  // namespace ballast::sidecar

#include "ballast/core/endpoints/balancer.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace ballast {
namespace {

/// How many endpoints one search looks at, so that the work does not grow with the group.
constexpr std::uint32_t neighbourhood = 64;

/// Chance alone rarely puts an endpoint this far above peers that fail as often as it does.
constexpr double clearly_more_failures = 0.45;

/// From the most welcome choice to the least.
enum class Rank : std::uint8_t { fresh, same_zone, returning, tried, out, unreachable };

struct Candidate {
  std::uint32_t index;
  Rank rank;
};

Rank rank_for(const Health& health, Visits::Kind visit, Instant now, double roll) {
  if (visit == Visits::Kind::unreachable) return Rank::unreachable;
  if (health.is_out(now)) return Rank::out;
  if (visit == Visits::Kind::tried) return Rank::tried;
  return roll < health.weight(now) ? Rank::fresh : Rank::returning;
}

bool is_serving(const Health& health, Instant now) {
  return !health.is_ejected(now) && !health.checks().is_down() && !health.is_unready();
}

/// Smaller differences are noise, and acting on them would starve healthy endpoints.
bool clearly_slower(Duration one, Duration other) {
  return other > Duration::zero() && one / 2 > other + std::chrono::milliseconds{1};
}

}  // namespace

Balancer::Balancer(std::size_t endpoints, OnEjection on_ejection, std::span<const std::string> zones)
    : on_ejection_{std::move(on_ejection)}, endpoints_(endpoints) {
  for (std::size_t i = 0; i < zones.size(); ++i) endpoints_.at(i).zone = std::hash<std::string>{}(zones[i]);
}

Balancer::Lease Balancer::choose(Instant now, Random& random, const Visits& visits) {
  const std::scoped_lock lock{mutex_};
  if (size() == 1) return lease({});
  const auto rank = [&, roll = random.fraction()](std::uint32_t index) {
    return rank_for(endpoints_[index].health, visits.of(index), now, roll);
  };
  return lease(best_of_two(rank, neighbourhood, now, random));
}

Balancer::Lease Balancer::choose_rival(std::uint32_t first, Instant now, Random& random,
                                       const Visits& visits) {
  const std::scoped_lock lock{mutex_};
  if (size() == 1) return lease({});
  const std::size_t zone = endpoints_[first].zone;
  const auto rank = [&, roll = random.fraction()](std::uint32_t index) {
    const Rank usual = rank_for(endpoints_[index].health, visits.of(index), now, roll);
    return usual == Rank::fresh && zone != 0 && endpoints_[index].zone == zone ? Rank::same_zone : usual;
  };
  // A list is often sorted by zone, so the search must be able to leave its neighbourhood.
  const Lease::Use use = best_of_two(rank, zone != 0 ? size() : neighbourhood, now, random);
  return rank(use.endpoint) < Rank::tried ? lease(use) : Lease{};
}

Balancer::Lease Balancer::lease(Lease::Use use) {
  Endpoint& chosen = endpoints_.at(use.endpoint);
  ++chosen.in_flight;
  ++chosen.attempts;
  return {*this, use};
}

template <class RankOf>
Balancer::Lease::Use Balancer::best_of_two(RankOf rank_of, std::uint32_t reach, Instant now, Random& random) {
  // The most welcome of the `span` endpoints that follow `origin`, searched from a random one of them.
  const auto draw = [&](std::uint32_t origin, std::uint32_t span) {
    const std::uint32_t start = random.below(span);
    Candidate best{};
    for (std::uint32_t step = 0; step < std::min(span, reach); ++step) {
      const std::uint32_t index = (origin + ((start + step) % span)) % size();
      const Rank rank = rank_of(index);
      if (step == 0 || rank < best.rank) best = {.index = index, .rank = rank};
      if (rank == Rank::fresh) break;
    }
    return best;
  };
  const Candidate first = draw(0, size());
  const Candidate second = draw(first.index + 1, size() - 1);
  if (first.rank == second.rank) return better(first.index, second.index, now);
  return {.endpoint = first.rank < second.rank ? first.index : second.index, .trial = false};
}

Balancer::Lease::Use Balancer::better(std::uint32_t first, std::uint32_t second, Instant now) {
  const auto [fast, slow] = endpoints_[first].health.latency() <= endpoints_[second].health.latency()
                                ? std::pair{first, second}
                                : std::pair{second, first};
  Health& slower = endpoints_[slow].health;
  if (!clearly_slower(slower.latency(), endpoints_[fast].health.latency())) {
    slower.keep_up();
    endpoints_[fast].health.keep_up();
    const bool less_busy = endpoints_[second].in_flight < endpoints_[first].in_flight;
    return {.endpoint = less_busy ? second : first, .trial = false};
  }
  const auto cost = [&](std::uint32_t index) {
    return scaled(endpoints_[index].health.latency(), endpoints_[index].in_flight + 1.0);
  };
  if (cost(slow) < cost(fast)) return {.endpoint = slow, .trial = false};
  const bool trial = slower.pass_over(now);
  return {.endpoint = trial ? slow : fast, .trial = trial};
}

[[gnu::noinline]] void Balancer::release(std::uint32_t endpoint) {
  const std::scoped_lock lock{mutex_};
  --endpoints_[endpoint].in_flight;
}

void Balancer::record(Lease::Use use, Reason reason, Duration took, Instant now) {
  {
    const std::scoped_lock lock{mutex_};
    Endpoint& endpoint = endpoints_[use.endpoint];
    --endpoint.in_flight;
    if (is_failure(reason)) ++endpoint.failures;
    // A late result changes nothing. But once the others are out too, it gets calls again, and they must
    // count.
    const auto serves = [now](const Endpoint& other) { return is_serving(other.health, now); };
    if (endpoint.health.is_ejected(now) && std::ranges::any_of(endpoints_, serves)) return;
    endpoint.health.observe(reason, took, use.trial, now);
    if (!is_failure(reason) || !endpoint.health.is_failing() ||
        !eject_if_worse_than_peers(use.endpoint, now)) {
      return;
    }
  }
  if (on_ejection_) on_ejection_(use.endpoint);
}

bool Balancer::eject_if_worse_than_peers(std::uint32_t endpoint, Instant now) {
  const auto each_peer = [&](auto visit) {
    for (std::uint32_t step = 1; step < std::min(size(), neighbourhood); ++step) {
      visit(endpoints_[(endpoint + step) % size()].health);
    }
  };
  double serving = 0;
  double failure_rates = 0;
  each_peer([&](const Health& peer) {
    if (!is_serving(peer, now)) return;
    ++serving;
    failure_rates += peer.failure_rate();
  });

  if (serving == 0) {
    // The last endpoint is failing too, so those that are out are no longer worse than their peers.
    each_peer([&](Health& peer) { peer.readmit(now); });
    return false;
  }
  Endpoint& suspect = endpoints_[endpoint];
  const double usual = failure_rates / serving;
  if (suspect.health.failure_rate() < std::min(4 * usual, usual + clearly_more_failures)) return false;
  suspect.health.eject(now);
  ++suspect.ejections;
  return true;
}

bool Balancer::note_check(std::uint32_t endpoint, bool passed, CheckRule rule, Instant now) {
  const std::scoped_lock lock{mutex_};
  return endpoints_.at(endpoint).health.note_check(passed, rule, now);
}

void Balancer::forget_checks() {
  const std::scoped_lock lock{mutex_};
  for (Endpoint& endpoint : endpoints_) endpoint.health.forget_checks();
}

void Balancer::note_readiness(std::uint32_t endpoint, bool ready, Instant now) {
  const std::scoped_lock lock{mutex_};
  endpoints_.at(endpoint).health.note_readiness(ready, now);
}

void Balancer::take_over(std::span<const std::string> names, Balancer& earlier,
                         std::span<const std::string> earlier_names) {
  std::unordered_map<std::string_view, std::size_t> places;
  for (const std::string& name : names) places.emplace(name, places.size());
  const std::scoped_lock lock{earlier.mutex_};
  for (std::size_t index = 0; index < earlier_names.size(); ++index) {
    const auto place = places.find(earlier_names[index]);
    if (place == places.end()) continue;
    Endpoint& endpoint = endpoints_[place->second];
    const std::size_t zone = endpoint.zone;
    endpoint = earlier.endpoints_[index];
    endpoint.zone = zone;
    endpoint.in_flight = 0;  // those attempts end where they began
  }
}

std::vector<EndpointStatus> Balancer::status(Instant now) {
  std::vector<EndpointStatus> all;
  all.reserve(size());
  const std::scoped_lock lock{mutex_};
  for (const Endpoint& endpoint : endpoints_) {
    all.push_back({.ejected = endpoint.health.is_ejected(now),
                   .failing = endpoint.health.is_failing(),
                   .in_flight = endpoint.in_flight,
                   .latency = endpoint.health.latency(),
                   .reply_time = endpoint.health.reply_time(),
                   .failure_rate = endpoint.health.failure_rate(),
                   .attempts = endpoint.attempts,
                   .failures = endpoint.failures,
                   .ejections = endpoint.ejections,
                   .checks = endpoint.health.checks(),
                   .unready = endpoint.health.is_unready()});
  }
  return all;
}

}  // namespace ballast

#include "ballast/durable/leases/candidate.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <utility>

#include <unistd.h>

#include "ballast/durable/digest.hpp"

namespace ballast::durable {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

/// Short enough for a renewal that hangs to be tried again before the holder has to stand down.
Duration patience_for(Duration ttl) { return std::clamp<Duration>(ttl / 8, 1s, sql::usual_patience); }

/// With jitter, so that the same waiter is not always the first to look.
Duration pause_between_bids(Duration ttl) {
  const Duration mean = std::min<Duration>(ttl / 40, 1s);
  return mean / 2 + Duration{random_number() % mean.count()};
}

void sleep_until(Instant time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any{}.wait_until(lock, stop, time, [] { return false; });
}

std::string this_process() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  ::gethostname(host.data(), HOST_NAME_MAX);
  return std::string{host.data()} + ":" + std::to_string(::getpid());
}

std::unexpected<NoLease> no_lease(NoLease::Reason reason, std::string message) {
  return std::unexpected{NoLease{.reason = reason, .message = std::move(message)}};
}

std::unexpected<NoLease> no_lease(const Failure& failure) {
  return no_lease(failure.permanent ? NoLease::Reason::unusable : NoLease::Reason::store_unavailable,
                  failure.message);
}

std::expected<std::pair<Grant, Tenure>, NoLease> bid_once(LeaseStore& store, const Bid& bid) {
  const Tenure tenure{bid.ttl, steady_clock::now()};
  const Answer<std::optional<Grant>> answer = store.grant(bid);
  if (!answer) return no_lease(answer.error());
  const std::optional<Grant>& grant = *answer;
  if (!grant) return no_lease(NoLease::Reason::held, "another holds it");
  if (tenure.is_fresh(steady_clock::now())) return std::pair{*grant, tenure};
  // By now it may have expired, and be another's.
  std::ignore = store.release(*grant);
  return no_lease(NoLease::Reason::store_unavailable, "the store took more than half of the ttl to grant it");
}

}  // namespace

std::optional<std::string> flaw_in_lease_name(std::string_view name) {
  if (!name.empty() && name.size() <= longest_lease_name) return std::nullopt;
  return "the name of a lease must have 1 to " + std::to_string(longest_lease_name) + " bytes";
}

std::optional<std::string> flaw_in(const Bid& bid) {
  if (bid.ttl < shortest_lease || bid.ttl > longest_lease) return "the ttl of a lease must be from 1s to 24h";
  if (bid.holder.size() > longest_lease_name)
    return "the name of a holder may have at most " + std::to_string(longest_lease_name) + " bytes";
  return flaw_in_lease_name(bid.name);
}

Candidate::Outcome Candidate::acquire(std::string_view location) const {
  Answer<std::unique_ptr<LeaseStore>> store = open_lease_store(location, patience_for(bid.ttl));
  if (!store) return no_lease(store.error());
  return acquire(std::move(*store));
}

Candidate::Outcome Candidate::acquire(std::unique_ptr<LeaseStore> store) const {
  if (auto flaw = flaw_in(bid)) return no_lease(NoLease::Reason::unusable, std::move(*flaw));
  Bid signed_bid = bid;
  if (signed_bid.holder.empty()) signed_bid.holder = this_process();

  std::string told;
  while (!stop.stop_requested()) {
    auto won = bid_once(*store, signed_bid);
    if (won) return std::make_unique<Holder>(std::move(store), std::move(won->first), won->second, on_change);
    const NoLease& obstacle = won.error();
    const Instant now = steady_clock::now();
    if (obstacle.reason == NoLease::Reason::unusable || now >= deadline) return std::unexpected{obstacle};
    if (on_wait && std::exchange(told, obstacle.message) != obstacle.message) on_wait(obstacle);
    sleep_until(std::min(deadline, after(now, pause_between_bids(bid.ttl))), stop);
  }
  return no_lease(NoLease::Reason::stopped, "the wait was stopped");
}

}  // namespace ballast::durable

#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <string_view>

#include "ballast/config/model.hpp"
#include "ballast/core/pipeline.hpp"
#include "ballast/core/stale/store.hpp"
#include "ballast/net/address.hpp"
#include "ballast/sidecar/hops/tickets.hpp"
#include "ballast/sidecar/hops/ties.hpp"
#include "ballast/sidecar/once/counts.hpp"
#include "ballast/sidecar/queue/tally.hpp"

namespace ballast::sidecar {

class Durables;

/// One set of rules, and the live state of the calls that follow them.
struct Route {
  /// For the requests that match no configured route, its `match` is empty.
  const config::Route config;
  const bool keeps_copies = std::ranges::any_of(config.rules.fallback, [](const config::Fallback& fallback) {
    return std::holds_alternative<config::StaleCopy>(fallback);
  });
  const bool guards_writes =
      config.rules.idempotency.enabled || config.rules.fence.enabled || config.rules.one_time_token.enabled;
  /// Null unless a fallback is a queue.
  const config::QueuedDelivery* const queue = config::queue_in(config.rules);
  Pipeline pipeline;

  Route(config::Route settings, PolicySettings policy, Listener listener)
      : config{std::move(settings)},
        pipeline{std::move(policy), std::move(listener), Pipeline::Hearing::all_but_endings} {}
  Route(config::Route settings, PolicySettings policy, Route& unmatched)
      : config{std::move(settings)},
        pipeline{std::move(policy),
                 unmatched.pipeline,
                 {.rate_limit = config.own_rate_limit, .bulkhead = config.own_bulkhead}} {}
};

/// A dependency, or the service itself. All workers share it.
class Dependency : Pinned {
 public:
  /// All must outlive it. There are tickets only if a service both serves and calls.
  Dependency(const config::File& file, const config::Dependency& config, Tickets* tickets,
             Durables* durables);

  [[nodiscard]] const config::File& file() const { return file_; }
  [[nodiscard]] const config::Dependency& config() const { return config_; }
  [[nodiscard]] bool is_inbound() const { return inbound_; }
  [[nodiscard]] bool trusts(const net::Ip& caller) const;
  [[nodiscard]] Tickets* tickets() { return tickets_; }
  /// Null if the file names no store.
  [[nodiscard]] Durables* durables() { return durables_; }
  /// What its keys, tokens and queue are filed under in the store.
  [[nodiscard]] const std::string& name_in_store() const { return name_in_store_; }
  [[nodiscard]] WriteCounts& writes() { return writes_; }
  [[nodiscard]] QueueTally& queue() { return queue_; }
  [[nodiscard]] Ties& ties() { return ties_; }
  /// Null unless a route keeps stale copies.
  [[nodiscard]] StaleStore* copies() { return copies_.get(); }

  /// The first is for the requests that match none of the others, and has the endpoints' health.
  [[nodiscard]] std::deque<Route>& routes() { return routes_; }

  [[nodiscard]] Route& route_for(std::string_view method, std::string_view target) {
    return config_.routes.empty() ? routes_.front() : match(method, target);
  }

 private:
  Route& match(std::string_view method, std::string_view target);

  const config::File& file_;
  const config::Dependency& config_;
  bool inbound_;
  Tickets* tickets_;
  Durables* durables_;
  std::string name_in_store_;
  WriteCounts writes_;
  QueueTally queue_;
  Ties ties_;
  std::unique_ptr<StaleStore> copies_;
  std::deque<Route> routes_;
};

/// `inbound` first, if there is one.
using Dependencies = std::deque<Dependency>;

}  // namespace ballast::sidecar

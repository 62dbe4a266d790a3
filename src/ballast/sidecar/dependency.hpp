#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <string_view>

#include "ballast/config/meaning.hpp"
#include "ballast/core/pipeline.hpp"
#include "ballast/core/stale/store.hpp"
#include "ballast/http/stream.hpp"
#include "ballast/net/target.hpp"
#include "ballast/sidecar/faults/hazards.hpp"
#include "ballast/sidecar/hops/tickets.hpp"
#include "ballast/sidecar/hops/ties.hpp"
#include "ballast/sidecar/once/counts.hpp"
#include "ballast/sidecar/queue/tally.hpp"

namespace ballast::sidecar {

class Decisions;
class Durables;

/// One set of rules, and the live state of the calls that follow them.
struct Route {
  /// For the requests that match no configured route, its `match` is empty.
  const config::Route config;
  const bool keeps_copies = config::keeps_copies(config);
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

/// What a dependency's keys, tokens and queue are filed under in the store.
[[nodiscard]] inline std::string name_in_store(std::string_view service, const std::string& dependency) {
  return std::string{service} + (dependency == "inbound" ? "" : "/" + dependency);
}

/// What all dependencies share, and which outlives them. Either pointer may be null.
struct Commons {
  std::string_view service;
  Decisions& decisions;
  Tickets* tickets = nullptr;
  Durables* durables = nullptr;
};

/// Where each of a dependency's endpoints is connected to.
using Endpoints = std::vector<net::Target>;

/// A dependency, or the service itself. All workers share it.
class Dependency : Pinned {
 public:
  /// It goes on from what `earlier` has learned, unless that is null.
  Dependency(config::Dependency config, Endpoints targets, bool inbound, const Commons& commons,
             Dependency* earlier, Instant now);

  [[nodiscard]] const Endpoints& targets() const { return targets_; }
  [[nodiscard]] const config::Dependency& config() const { return config_; }
  [[nodiscard]] bool is_inbound() const { return inbound_; }
  [[nodiscard]] bool trusts(http::ServerStream& caller) const;
  /// Of the client, as far as the proxies before it can be believed.
  [[nodiscard]] net::Ip address_of(http::ServerStream& caller) const;
  [[nodiscard]] Tickets* tickets() { return tickets_; }
  /// Null if the file names no store.
  [[nodiscard]] Durables* durables() { return durables_; }
  [[nodiscard]] const std::string& name_in_store() const { return name_in_store_; }
  [[nodiscard]] WriteCounts& writes() { return lasting_->writes; }
  [[nodiscard]] QueueTally& queue() { return lasting_->queue; }
  [[nodiscard]] Ties& ties() { return lasting_->ties; }
  [[nodiscard]] faults::Hazards& hazards() { return hazards_; }
  /// Null unless a route keeps stale copies.
  [[nodiscard]] StaleStore* copies() { return copies_.get(); }

  /// The first is for the requests that match none of the others, and has the endpoints' health.
  [[nodiscard]] std::deque<Route>& routes() { return routes_; }

  [[nodiscard]] Route& route_for(std::string_view method, std::string_view target) {
    return config_.routes.empty() ? routes_.front() : match(method, target);
  }

  /// Whether servers that read this target's path differently would run writes that are guarded differently.
  [[nodiscard]] bool blurs_guards(const http::Head& request, const Route& chosen) const {
    return guards_some_writes_ && has_other_guards(request, chosen);
  }

 private:
  /// What no setting has a bearing on.
  struct Lasting {
    WriteCounts writes;
    QueueTally queue;
    Ties ties;
  };

  Route& match(std::string_view method, std::string_view target);
  [[nodiscard]] bool has_other_guards(const http::Head& request, const Route& chosen) const;

  const config::Dependency config_;
  const Endpoints targets_;
  bool inbound_;
  bool guards_some_writes_ = false;  // and has routes to choose between
  Tickets* tickets_;
  Durables* durables_;
  std::string name_in_store_;
  std::shared_ptr<Lasting> lasting_;
  std::shared_ptr<StaleStore> copies_;
  std::deque<Route> routes_;
  faults::Hazards hazards_;
};

}  // namespace ballast::sidecar

#include "ballast/sidecar/dependency.hpp"

#include <algorithm>
#include <ranges>
#include <string>

#include "ballast/sidecar/log.hpp"
#include "ballast/sidecar/path.hpp"

namespace ballast::sidecar {

Dependency::Dependency(const config::File& file, const config::Dependency& config, Tickets* tickets,
                       Durables* durables)
    : file_{file},
      config_{config},
      inbound_{file.inbound && &*file.inbound == &config},
      tickets_{tickets},
      durables_{durables},
      name_in_store_{inbound_ ? file.service : file.service + "/" + config.name} {
  const auto policy_of = [this](const config::Rules& rules, std::string name) {
    PolicySettings policy = rules.policy;
    policy.name = std::move(name);
    if (inbound_) policy.reserve = {};  // the service gets all the time, and is told to leave some
    return policy;
  };
  Route& unmatched = routes_.emplace_back(config::Route{.rules = config.rules},
                                          policy_of(config.rules, config.name), log_event);
  for (config::Route route : config.routes) {
    PolicySettings policy = policy_of(route.rules, config.name + " " + route.match);
    route.path = literal_path(route.path);
    routes_.emplace_back(std::move(route), std::move(policy), unmatched);
  }
  if (std::ranges::any_of(routes_, &Route::keeps_copies))
    copies_ = std::make_unique<StaleStore>(config.stale_limit);
}

bool Dependency::trusts(const net::Ip& caller) const {
  if (!config_.trust) return !inbound_ && net::is_loopback(caller);
  return std::ranges::any_of(*config_.trust,
                             [&](const config::Network& range) { return range.contains(caller); });
}

Route& Dependency::match(std::string_view method, std::string_view target) {
  const std::string_view path = target.substr(0, target.find('?'));
  const bool plain = is_plain_path(path);
  const std::string literal = plain ? "" : literal_path(path);
  const std::string resolved = plain ? "" : resolved_path(path);
  const auto takes = [&](const config::Route& route) {
    if (plain) return matches(route.path, path);
    const bool literally = matches(route.path, literal);
    if (literally == matches(route.path, resolved)) return literally;
    // Which request will run depends on the server, so only a route that allows no more may take it.
    return !route.read_only.value_or(false) && !route.own_fallback &&
           (route.rules.idempotent == config_.rules.idempotent ||
            route.rules.idempotent == config::Idempotent::never);
  };
  for (Route& route : routes_ | std::views::drop(1)) {
    if ((route.config.method.empty() || route.config.method == method) && takes(route.config)) return route;
  }
  return routes_.front();
}

}  // namespace ballast::sidecar

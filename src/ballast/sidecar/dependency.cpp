#include "ballast/sidecar/dependency.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <string>

#include "ballast/config/text.hpp"
#include "ballast/sidecar/decisions.hpp"
#include "ballast/sidecar/hops/callers.hpp"
#include "ballast/sidecar/log.hpp"
#include "ballast/sidecar/path.hpp"
#include "ballast/sidecar/proxy/classify.hpp"

namespace ballast::sidecar {

namespace {

/// Many frameworks ignore case, and a slash at the end.
std::string loosely_spelt(std::string_view path) {
  return config::lower_case(path.size() > 1 && path.ends_with('/') ? path.substr(0, path.size() - 1) : path);
}

/// Copies that were kept by other rules could answer the wrong caller.
bool keeps_copies_alike(Dependency& one, Dependency& other) {
  const auto rules_of = [](const Route& route) {
    const config::Rules& rules = route.config.rules;
    return std::tie(route.config.match, route.config.read_only, rules.stale_ignores, rules.policy.per());
  };
  return one.config().stale_limit == other.config().stale_limit &&
         std::ranges::equal(one.routes(), other.routes(), {}, rules_of, rules_of);
}

}  // namespace

Dependency::Dependency(config::Dependency config, Endpoints targets, bool inbound, const Commons& commons,
                       Dependency* earlier, Instant now)
    : config_{std::move(config)},
      targets_{std::move(targets)},
      inbound_{inbound},
      tickets_{commons.tickets},
      durables_{commons.durables},
      name_in_store_{sidecar::name_in_store(commons.service, config_.name)},
      lasting_{earlier != nullptr ? earlier->lasting_ : std::make_shared<Lasting>()} {
  const auto policy_of = [this](const config::Rules& rules, std::string name) {
    PolicySettings policy = rules.policy;
    policy.name = std::move(name);
    if (inbound_) policy.reserve = {};  // the service gets all the time, and is told to leave some
    return policy;
  };
  std::map<std::string_view, Route*> before;
  if (earlier != nullptr) {
    for (Route& route : earlier->routes_) before.emplace(route.config.match, &route);
  }
  const auto take_over = [&](Route& route) {
    if (const auto found = before.find(route.config.match); found != before.end())
      route.pipeline.take_over(found->second->pipeline, now);
  };

  const auto listener = [&decisions = commons.decisions](const Event& event) {
    log_event(event);
    decisions.hear(event);
  };
  Route& unmatched = routes_.emplace_back(config::Route{.rules = config_.rules},
                                          policy_of(config_.rules, config_.name), listener);
  take_over(unmatched);
  for (config::Route route : config_.routes) {
    PolicySettings policy = policy_of(route.rules, config_.name + " " + route.match);
    route.path = literal_path(route.path);
    take_over(routes_.emplace_back(std::move(route), std::move(policy), unmatched));
  }
  guards_some_writes_ = !config_.routes.empty() && std::ranges::any_of(routes_, &Route::guards_writes);
  if (std::ranges::none_of(routes_, &Route::keeps_copies)) return;
  if (earlier != nullptr && keeps_copies_alike(*this, *earlier)) copies_ = earlier->copies_;
  if (!copies_) copies_ = std::make_shared<StaleStore>(config_.stale_limit);
}

bool Dependency::trusts(http::ServerStream& caller) const {
  if (const auto& origin = caller.request().origin) return origin->trusted;
  if (!config_.trust) return !inbound_ && net::is_loopback(caller.peer());
  return is_among_trusted(caller, config_);
}

net::Ip Dependency::address_of(http::ServerStream& caller) const {
  if (const auto& origin = caller.request().origin) return origin->address;
  return is_among_trusted(caller, config_) ? forwarded_client(caller, config_.trust) : caller.peer();
}

Route& Dependency::match(std::string_view method, std::string_view target) {
  const std::string_view path = target.substr(0, target.find('?'));
  const bool plain = is_plain_path(path);
  const std::string literal = plain ? "" : literal_path(path);
  const std::string resolved = plain ? "" : resolved_path(path);
  const auto takes = [&](const config::Route& route) {
    if (plain) return config::matches(route.path, path);
    const bool literally = config::matches(route.path, literal);
    if (literally == config::matches(route.path, resolved)) return literally;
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

bool Dependency::has_other_guards(const http::Head& request, const Route& chosen) const {
  if (std::ranges::all_of(routes_, [&](const Route& route) { return is_read(request, route.config); }))
    return false;
  const auto guards = [&](const Route& route) {
    return route.guards_writes && !is_read(request, route.config);
  };
  const auto guards_of = [](const Route& route) {
    return std::tie(route.config.rules.idempotency, route.config.rules.fence,
                    route.config.rules.one_time_token);
  };
  const auto escapes = [&](const std::string& path, auto spelling) {
    const auto listed = routes_ | std::views::drop(1);
    const auto found = std::ranges::find_if(listed, [&](const Route& route) {
      return (route.config.method.empty() || route.config.method == request.method) &&
             config::matches(spelling(route.config.path), path);
    });
    const Route& other = found != listed.end() ? *found : routes_.front();
    return &other != &chosen && guards(other) && !(guards(chosen) && guards_of(other) == guards_of(chosen));
  };
  const std::string_view path = request.path();
  if (is_plain_path(path)) return escapes(loosely_spelt(path), loosely_spelt);
  const std::string resolved = resolved_path(path);
  return escapes(literal_path(path), std::identity{}) || escapes(resolved, std::identity{}) ||
         escapes(loosely_spelt(resolved), loosely_spelt);
}

}  // namespace ballast::sidecar

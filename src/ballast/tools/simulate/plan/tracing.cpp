#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "ballast/config/meaning.hpp"
#include "ballast/config/safety.hpp"
#include "ballast/tools/simulate/plan/steps.hpp"

namespace ballast::tools::simulate {
namespace {

constexpr std::size_t most_stops = 100'000;
constexpr std::size_t longest_way = 200;

/// Ends the trace of one load.
struct DeadEnd : std::runtime_error {
  DeadEnd(int at, const std::string& message) : std::runtime_error{message}, line{at} {}
  int line;
};

bool takes(std::string_view method, std::string_view path, const Request& request) {
  return (method.empty() || method == request.method) && config::matches(path, request.path);
}

/// A list in `trust` is taken to name every caller.
bool trusts(const auto& listener, bool by_default) {
  return listener.trust ? !listener.trust->empty() || !listener.trusted_names.empty() : by_default;
}

/// Whether the service itself calls it, and not only a gateway or a fallback.
bool is_called(const Link& link, const config::File& file) {
  if (link.is_inbound || link.config->listen.is_set()) return !link.is_inbound;
  const std::string& name = link.config->name;
  if (file.gateway && std::ranges::count(file.gateway->routes, name, &config::GatewayRoute::dependency) > 0)
    return false;
  return std::ranges::none_of(config::all_dependencies(file), [&](const config::Dependency* other) {
    return std::ranges::count(config::fallback_dependencies(*other), name, &config::OtherDependency::name) >
           0;
  });
}

const std::string& name_of_link(const Link& link) { return link.config->name; }

std::size_t link_named(const Tier& tier, const std::string& name, int line) {
  const auto link = std::ranges::find(tier.links, name, name_of_link);
  if (link != tier.links.end()) return static_cast<std::size_t>(link - tier.links.begin());
  throw DeadEnd{
      line, not_among(name, "dependency of " + config::shown(tier.service.name), tier.links, name_of_link)};
}

class Tracer {
 public:
  Tracer(Plan& plan, const Load& load) : plan_{plan}, load_{load} {}

  const Stop& entry() {
    if (const auto tier = plan_.find_tier(load_.to)) return door(*tier, load_.request);
    for (std::size_t tier = 0; tier < plan_.tiers.size(); ++tier) {
      const std::string prefix = plan_.tiers[tier].service.name + "/";
      if (load_.to.starts_with(prefix)) {
        return listener(tier, link_named(plan_.tiers[tier], load_.to.substr(prefix.size()), load_.line),
                        load_.request);
      }
    }
    throw DeadEnd{load_.line, no_such_service(load_.to, plan_)};
  }

 private:
  /// The tier, its link unless the stop is the service itself, whether that trusts, and the request.
  using Key = std::tuple<std::size_t, std::optional<std::size_t>, bool, Request>;

  /// Where a request from another host arrives.
  const Stop& door(std::size_t tier, Request request) {
    const config::File* file = plan_.tiers[tier].file;
    if (file != nullptr && file->gateway) {
      for (const config::GatewayRoute& route : file->gateway->routes) {
        if (!route.takes(config::lower_case(request.host), request.path)) continue;
        if (route.strip_prefix) request.path.erase(0, route.prefix.size());
        if (request.path.empty()) request.path = "/";
        return stop_for({tier, link_named(plan_.tiers[tier], route.dependency, load_.line),
                         trusts(*file->gateway, false), request});
      }
      if (!file->inbound) {
        throw DeadEnd{load_.line, "no route of the gateway of " + config::shown(file->service) + " takes " +
                                      config::shown(request.host + request.path) +
                                      "; set `request` or `host`"};
      }
    }
    return file != nullptr && file->inbound ? listener(tier, 0, request) : service(tier, request);
  }

  const Stop& listener(std::size_t tier, std::size_t link, const Request& request) {
    const Link& its = plan_.tiers[tier].links[link];
    return stop_for({tier, link, trusts(*its.config, !its.is_inbound), request});
  }

  const Stop& service(std::size_t tier, const Request& request) {
    return stop_for({tier, std::nullopt, false, request});
  }

  const Stop& stop_for(const Key& key) {
    if (const auto found = made_.find(key); found != made_.end()) return *found->second;
    if (std::ranges::count(way_, key) > 0) throw DeadEnd{load_.line, circle()};
    if (way_.size() >= longest_way || plan_.stops.size() >= most_stops)
      throw DeadEnd{load_.line, "these requests take too many hops to simulate; shorten `calls`"};
    way_.push_back(key);
    auto stop = std::make_unique<Stop>(std::get<1>(key) ? make_hop(key) : make_task(key));
    way_.pop_back();
    return *(made_[key] = plan_.stops.emplace_back(std::move(stop)).get());
  }

  [[nodiscard]] std::string circle() const {
    std::string names;
    for (const auto& [tier, link, trusting, request] : way_) {
      if (link) names += (names.empty() ? "" : " → ") + plan_.tiers[tier].links[*link].name;
    }
    return "these requests go round for ever, through " + names +
           "; say with `calls` what each service calls";
  }

  Stop make_hop(const Key& key) {
    const auto& [tier, index, trusting, request] = key;
    const Link& link = plan_.tiers[tier].links[*index];
    std::size_t chosen = 1;
    while (chosen < link.routes.size() &&
           !takes(link.routes[chosen].method, link.routes[chosen].path, request))
      ++chosen;
    chosen %= link.routes.size();
    const config::Route& route = link.routes[chosen];
    const bool is_own = link.spread == Link::Spread::own_replica;
    Hop hop{.link = &link,
            .route = &route,
            .link_index = *index,
            .pipeline = link.first_pipeline + chosen,
            .safety = config::safety_of(request.method, request.key, route),
            .reads = config::is_read(request.method, route),
            .trusts_callers = trusting,
            .keeps_copies = config::keeps_copies(route),
            .path = request.path,
            .next = is_own ? &service(tier, request) : &door(link.callee, request)};
    for (const config::Fallback& fallback : route.rules.fallback) {
      hop.fallbacks.push_back(nullptr);
      if (const auto* other = std::get_if<config::OtherDependency>(&fallback)) {
        const std::size_t sibling = link_named(plan_.tiers[tier], other->name, load_.line);
        hop.fallbacks.back() = &std::get<Hop>(stop_for({tier, sibling, trusting, request}).does);
      }
    }
    return {.tier = tier, .does = hop, .demand = hop.next->demand};
  }

  Stop make_task(const Key& key) {
    const auto& [index, link, trusting, request] = key;
    const Tier& tier = plan_.tiers[index];
    const std::vector<Handler>& routes = tier.service.routes;
    const auto route = std::ranges::find_if(routes, [&key](const Handler& one) {
      return takes(one.match.method, one.match.path, std::get<Request>(key));
    });
    Task task{.handler = route == routes.end() ? 0 : static_cast<std::size_t>(route - routes.begin()) + 1};
    std::map<std::size_t, double> demand{{index, 1}};
    for (const Step& step : route != routes.end() && route->calls ? *route->calls : usual_calls(tier)) {
      auto& errands = task.steps.emplace_back();
      for (const CallSite& site : step) {
        errands.push_back(errand(index, site, request));
        for (const auto& [callee, requests] : errands.back().stop->demand)
          demand[callee] += requests * site.times;
      }
    }
    return {.tier = index, .does = std::move(task), .demand = std::move(demand)};
  }

  Task::Errand errand(std::size_t tier, const CallSite& site, Request request) {
    if (site.request)
      request = {.method = site.request->method, .path = site.request->path, .host = request.host};
    request.key = site.key.value_or(request.key);
    const std::size_t link = link_named(plan_.tiers[tier], site.to, site.line);
    return {.stop = &listener(tier, link, request),
            .times = site.times,
            .is_needed = plan_.tiers[tier].links[link].config->criticality == config::Criticality::strong};
  }

  static std::vector<Step> usual_calls(const Tier& tier) {
    if (tier.service.handler.calls) return *tier.service.handler.calls;
    std::vector<Step> steps;
    for (const Link& link : tier.links) {
      if (is_called(link, *tier.file)) steps.push_back({{.to = link.config->name}});
    }
    return steps;
  }

  Plan& plan_;
  const Load& load_;
  std::map<Key, const Stop*> made_;
  std::vector<Key> way_;
};

}  // namespace

void trace_loads(Plan& plan, config::Report& report) {
  for (const Load& load : plan.setting.loads) {
    try {
      plan.entries.push_back(&Tracer{plan, load}.entry());
    } catch (const DeadEnd& end) {
      report.add(end.line, end.what());
    }
  }
}

}  // namespace ballast::tools::simulate

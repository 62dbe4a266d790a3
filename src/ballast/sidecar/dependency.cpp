#include "ballast/sidecar/dependency.hpp"

#include <ranges>
#include <string>

#include "ballast/sidecar/log.hpp"
#include "ballast/sidecar/path.hpp"

namespace ballast::sidecar {

Dependency::Dependency(const config::Dependency& config, bool inbound) : config_{config}, inbound_{inbound} {
  Route& unmatched = routes_.emplace_back(config::Route{.rules = config.rules}, log_event);
  for (config::Route route : config.routes) {
    route.rules.policy.name = config.name + " " + route.match;
    route.path = normal_path(route.path);
    routes_.emplace_back(std::move(route), unmatched);
  }
}

Route& Dependency::match(std::string_view method, std::string_view target) {
  std::string_view path = target.substr(0, target.find('?'));
  std::string normal;
  if (!is_normal_path(path)) path = normal = normal_path(path);
  for (Route& route : routes_ | std::views::drop(1)) {
    if ((route.config.method.empty() || route.config.method == method) &&
        (route.config.path.empty() || matches(route.config.path, path))) {
      return route;
    }
  }
  return routes_.front();
}

}  // namespace ballast::sidecar

#include "ballast/yaml/policies.hpp"

#include <stdexcept>

#include "ballast/config/load.hpp"

namespace ballast {
namespace {

const auto& find(const auto& entries, std::string_view name, const std::string& kind) {
  if (const auto found = entries.find(name); found != entries.end()) return found->second;
  std::string known;
  for (const auto& entry : entries) known += (known.empty() ? "'" : ", '") + entry.first + "'";
  throw std::out_of_range{"there is no " + kind + " '" + std::string{name} + "'; the file has " +
                          (known.empty() ? "none" : known)};
}

std::string listed(const std::vector<config::Problem>& problems) {
  std::string text;
  for (const config::Problem& problem : problems) text += (text.empty() ? "" : "\n") + to_string(problem);
  return text;
}

std::string guard_of(const auto& level, const std::filesystem::path& path) {
  const std::string key{config::first_guard(level.rules)};
  if (key.empty()) return {};
  return to_string(
      config::Problem{.file = path.string(), .line = level.lines.at(key), .message = "`" + key + "`"});
}

Policy with_cautions(Policy policy, const config::Rules& rules) {
  policy.state()->cautions = {.trusts_methods = rules.idempotent != config::Idempotent::never,
                              .propagates = rules.propagate};
  return policy;
}

}  // namespace

const Policy& Policies::Level::unguarded() const {
  if (guard.empty()) return policy;
  throw std::invalid_argument{guard +
                              " is applied by the sidecar, and not by a Policy; call through the sidecar, or "
                              "switch it off here and guard the write with ballast/once.hpp"};
}

const Policy& Policies::at(std::string_view dependency) const {
  return find(dependencies_, dependency, "dependency").own.unguarded();
}

const Policy& Policies::at(std::string_view dependency, std::string_view match) const {
  return find(find(dependencies_, dependency, "dependency").routes, match, "route").unguarded();
}

std::expected<Policies, std::string> load_policies(const std::filesystem::path& path,
                                                   const PolicyOptions& options) {
  auto file = config::load(path, config::Purpose::library);
  if (!file) return std::unexpected{listed(file.error())};
  if (file->inbound) file->dependencies.push_back(*file->inbound);

  Policies policies;
  for (const config::Dependency& dependency : file->dependencies) {
    Policies::Dependency entry{
        .own = {.policy = with_cautions(Policy{dependency.rules.policy, options}, dependency.rules),
                .guard = guard_of(dependency, path)}};
    for (const config::Route& route : dependency.routes) {
      const Pipeline::Apart apart{.rate_limit = route.own_rate_limit, .bulkhead = route.own_bulkhead};
      entry.routes.emplace(
          route.match, Policies::Level{.policy = with_cautions(
                                           entry.own.policy.route(route.rules.policy, apart), route.rules),
                                       .guard = guard_of(route, path)});
    }
    policies.dependencies_.emplace(dependency.name, std::move(entry));
  }
  return policies;
}

}  // namespace ballast

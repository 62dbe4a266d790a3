#include "ballast/config/load.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "ballast/config/checks.hpp"
#include "ballast/config/connections.hpp"
#include "ballast/config/fallbacks.hpp"
#include "ballast/config/guards.hpp"
#include "ballast/config/loading.hpp"
#include "ballast/config/members.hpp"
#include "ballast/config/options.hpp"
#include "ballast/config/routes.hpp"
#include "ballast/config/supervision.hpp"

namespace ballast::config {
namespace {

constexpr std::string_view inbound_name = "inbound";
constexpr std::size_t largest_result = 64 * mebibyte;

/// Roughly the memory that one more heir of `dependency` takes.
std::size_t weight_of(const Dependency& dependency) {
  constexpr std::size_t overhead = 32;
  const Rules& rules = dependency.rules;
  std::size_t weight = sizeof(Route) + dependency.name.size() + (dependency.lines.size() * overhead) +
                       ((rules.retry_statuses.size() + rules.idempotency.not_kept.size()) * sizeof(unsigned));
  weight += rules.idempotency.scope.size() + rules.fence.lease.size();
  const PolicySettings& policy = rules.policy;
  weight += policy.rate_limit.per.size() + policy.bulkhead.per.size() + policy.retry.per.size();
  const auto credentials = rules.idempotency.credentials.value_or(std::vector<std::string>{});
  for (const auto* texts : {&policy.endpoints, &policy.zones, &rules.stale_ignores, &credentials}) {
    for (const auto& text : *texts) weight += overhead + text.size();
  }
  for (const auto& tenant : policy.tenants) weight += sizeof(tenant) + tenant.name.size();
  for (const auto& waiver : rules.waivers)
    weight += sizeof(waiver) + waiver.finding.size() + waiver.reason.size();
  for (const auto& fallback : rules.fallback) {
    weight += sizeof(fallback);
    if (const auto* other = std::get_if<OtherDependency>(&fallback)) weight += other->name.size();
    if (const auto* reply = std::get_if<StaticReply>(&fallback)) {
      weight += reply->body.size();
      for (const auto& [name, value] : reply->headers) weight += (2 * overhead) + name.size() + value.size();
    }
  }
  return weight;
}

/// Reads the levels of a file from the outside in, each on a copy of what it inherits.
class Loader {
 public:
  Loader(Purpose purpose, Report& report) : purpose_{purpose}, report_{&report} {}

  File read_file(const Field& root) {
    File file;
    if (!options().file.read(root, file, file.lines)) return file;
    file.admin_named = file.admin && file.lines.contains("admin");
    // With nothing to proxy, the name only labels the status.
    if (root.node->entries.size() == 1 && root.find("supervise")) {
      file.service = "supervisor";
    } else {
      require_to_serve(root, file.lines, "service", "service: orders");
    }

    if (const auto inbound = root.find(inbound_name)) {
      file.inbound = read_dependency(*inbound, {.rules = {.policy = {.breaker = off, .retry = off}}});
    }
    if (const auto gateway = root.find("gateway")) read_gateway(*gateway, file.gateway.emplace());
    Dependency defaults;
    if (const auto field = root.find("defaults")) {
      options().rules.read(*field, defaults.rules, defaults.lines);
      check_order(*field, false);
    }
    const auto dependencies = root.find("dependencies");
    if (dependencies) {
      if (!dependencies->expect_mapping()) return file;
      file.dependencies = read_dependencies(*dependencies, defaults);
    }

    const bool misspelt = !dependencies && file.lines.contains("dependencies");
    const bool has_some = dependencies && !dependencies->node->entries.empty();
    if (!has_some && !misspelt && !file.lines.contains(inbound_name) && !file.lines.contains("supervise")) {
      dependencies.value_or(root).refuse(
          "has nothing to serve; add a dependency under `dependencies`, or `inbound`");
    }
    return file;
  }

 private:
  void read_gateway(const Field& field, Gateway& gateway) const {
    if (!options().gateway.read(field, gateway, gateway.lines)) return;
    require_to_serve(field, gateway.lines, "listen", "listen: 0.0.0.0:8080");
    require_to_serve(field, gateway.lines, "routes", "routes: [{prefix: /orders, dependency: orders}]");
  }

  std::vector<Dependency> read_dependencies(const Field& field, const Dependency& defaults) {
    std::vector<Dependency> dependencies;
    const std::size_t weight = weight_of(defaults);
    for (const Entry& entry : field.node->entries) {
      if (!afford(weight, entry.line)) break;
      auto name = parse_name(entry.key);
      if (entry.key == inbound_name)
        name = std::unexpected{"that is the service's own side; rename it, or move it to the top level"};
      if (!name)
        report_->add(entry.line, "a dependency cannot be named " + shown(entry.key) + ": " + name.error());
      if (!entry.key.empty()) dependencies.push_back(read_dependency(field.child(entry), defaults));
    }
    return dependencies;
  }

  Dependency read_dependency(const Field& field, Dependency dependency) {
    dependency.name = field.key;
    if (!options().dependency.read(field, dependency, dependency.lines)) return {.name = field.key};
    if (!dependency.lines.contains("service"))
      require_to_serve(field, dependency.lines, "endpoints", "endpoints: [127.0.0.1:8081]");
    const auto endpoints = field.find("endpoints");
    if (purpose_ == Purpose::sidecar && endpoints && endpoints->items().empty()) {
      endpoints->refuse("is empty; list at least one host:port");
    }

    // A third party should not learn our deadlines.
    if (!dependency.lines.contains("propagate") &&
        std::ranges::any_of(dependency.endpoints, &Address::secure))
      dependency.rules.propagate = false;

    PolicySettings& policy = dependency.rules.policy;
    policy.name = dependency.name;
    check_policy(policy, dependency.lines, *report_);
    check_guards(dependency.rules, dependency.lines, *report_);
    require_a_twin(policy, dependency.lines);
    check_order(field, false);
    if (const auto peers = field.find("peers"); peers && dependency.name != inbound_name) {
      peers->refuse("belongs only in `inbound`, where tied requests arrive");
    }

    if (const auto routes = field.find("routes"); routes && routes->node->form != Value::Form::nothing) {
      dependency.routes = read_routes(*routes, dependency);
    }
    // The library's fallbacks are in code.
    if (purpose_ == Purpose::sidecar) check_forced_fallback(dependency, *report_);
    return dependency;
  }

  std::vector<Route> read_routes(const Field& field, const Dependency& dependency) {
    std::vector<Route> routes;
    const std::size_t weight = weight_of(dependency);
    for (const Field& item : field.items()) {
      if (!afford(weight, item.line)) break;
      Route route{.rules = dependency.rules, .lines = dependency.lines};
      if (!options().route.read(item, route, route.lines)) continue;
      note_own_stages(item, dependency.rules.policy, route);
      check_order(item, !route.method.empty() || route.read_only.value_or(false));
      check_policy(route.rules.policy, route.lines, *report_);
      check_guards(route.rules, route.lines, *report_);
      require_a_twin(route.rules.policy, route.lines);

      if (!route.lines.contains("match"))
        item.refuse("has a route without `match`; add one, as in `match: GET /items/*`");
      if (!route.match.empty()) routes.push_back(std::move(route));
    }
    check_shadows(routes, *report_);
    return routes;
  }

  void require_to_serve(const Field& owner, const Lines& lines, std::string_view key,
                        std::string_view example) const {
    if (purpose_ == Purpose::library || lines.contains(key)) return;
    owner.refuse("lacks " + shown(key) + "; add it, as in " + shown(example));
  }

  void require_a_twin(const PolicySettings& policy, const Lines& lines) const {
    if (purpose_ == Purpose::library || policy.endpoints.size() != 1) return;
    const HedgeSettings& hedge = policy.hedge;
    // Beside `after`, `tied` already has a problem.
    if (!hedge.enabled || !hedge.tied || hedge.after || lines.at("hedge.tied") == unreadable) return;
    report_->add(lines.at("hedge.tied"), "`hedge.tied` needs two endpoints, but " + shown(policy.name) +
                                             " has one; list each replica, or write `hedge: {after: p95}`");
  }

  /// Inheritance multiplies, so a small file could otherwise fill the memory.
  bool afford(std::size_t weight, int line) {
    if (spent_ > largest_result || report_->full()) return false;
    spent_ += weight;
    if (spent_ <= largest_result) return true;
    report_->add(
        line,
        "dependencies and routes inherit more than 64 MiB in all; use fewer of them, or smaller fallbacks");
    return false;
  }

  Purpose purpose_;
  Report* report_;
  std::size_t spent_ = 0;
};

}  // namespace

std::string to_string(const Problem& problem) {
  const std::string line = problem.line ? ":" + std::to_string(*problem.line) : "";
  return problem.file + line + ": " + problem.message;
}

File read_file(const Value& root, const std::filesystem::path& folder, Purpose purpose, Report& report) {
  const Field top{.node = &root, .key = "", .line = root.line, .report = &report};
  File file = Loader{purpose, report}.read_file(top);
  locate_store(top, folder, file);
  read_supervision(top, folder, file);
  settle_tls(file, folder, report);
  if (purpose == Purpose::sidecar) {
    require_store(file, report);
    settle_members(file, folder, report);
    check_ways_in(file, report);
  }
  check_chains(file, report);
  check_listeners(file, report);
  return file;
}

std::expected<File, std::vector<Problem>> parse(std::string_view text, std::string_view name,
                                                Purpose purpose) {
  Report report{name};
  if (const ValuePtr root = read_document(text, report)) {
    File file = read_file(*root, std::filesystem::path{name}.parent_path(), purpose, report);
    if (report.empty()) return file;
  }
  return std::unexpected{report.sorted()};
}

std::expected<std::string, Problem> read_text(const std::filesystem::path& path) {
  // One byte past the limit is enough to refuse a file, even an endless one.
  std::string text(largest_file + 1, '\0');
  std::ifstream stream{path, std::ios::binary};
  if (stream.is_open()) stream.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!stream.is_open() || stream.bad()) {
    const std::string cause = std::generic_category().message(errno);
    return std::unexpected{Problem{.file = path.string(),
                                   .message = "cannot be read: " + cause + "; give the path of a YAML file"}};
  }
  text.resize(static_cast<std::size_t>(stream.gcount()));
  return text;
}

std::expected<File, std::vector<Problem>> load(const std::filesystem::path& path, Purpose purpose) {
  const auto text = read_text(path);
  if (!text) return std::unexpected{std::vector{text.error()}};
  return parse(*text, path.string(), purpose);
}

}  // namespace ballast::config

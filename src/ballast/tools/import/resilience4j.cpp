#include "ballast/tools/import/resilience4j.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include <fmt/format.h>

#include "ballast/config/quantities.hpp"
#include "ballast/tools/import/stages.hpp"
#include "ballast/tools/import/writer.hpp"

namespace ballast::tools::importing {
namespace {

/// Few enough for the result to stay within the loader's limit on size.
constexpr std::size_t most_names = 2000;

// The orders of Resilience4j's aspects, unless a file sets them. The lowest is the outermost.
constexpr std::int64_t innermost = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t usual_retry_order = innermost - 5;
constexpr std::int64_t usual_breaker_order = innermost - 4;
constexpr std::int64_t usual_time_limiter_order = innermost - 2;

/// Each with the first line that has it, in that order.
using Names = std::vector<std::pair<int, std::string>>;

Names names_in(Modules& modules) {
  std::map<std::string, int> lines;
  for (const Module* module : modules.all()) {
    for (const auto& [name, block] : module->instances) {
      int& first = lines.try_emplace(name, block.line).first->second;
      first = std::min(first, block.line);
    }
  }
  Names names;
  for (const auto& [name, line] : lines) names.emplace_back(line, name);
  std::ranges::sort(names);
  return names;
}

/// Resilience4j makes an instance for any name that the code asks for, so a file may have only configs.
void instantiate_configs(Modules& modules, Notes& notes) {
  for (Module* module : modules.all()) {
    for (const auto& [name, block] : module->configs) {
      const Setting base{.key = "baseConfig", .text = name, .line = block.line};
      module->instances[name] = {.line = block.line, .settings = {{relaxed(base.key), base}}};
      notes.always_differs(block.line,
                           "the file has no instances, so each config becomes a dependency; copy it for each "
                           "service that is called");
    }
  }
}

void note_absent_modules(Modules& modules, const std::string& name, Notes& notes) {
  for (const Module* module : modules.all()) {
    const auto usual = module->configs.find("default");
    if (usual == module->configs.end() || module->instances.contains(name)) continue;
    notes.always_differs(usual->second.line,
                         fmt::format("a name with no {} instance gets no such stage, though code that asks "
                                     "for one would get the config `default`",
                                     module->name));
  }
}

PolicySettings policy_for(const std::string& name, int line, Modules& modules, Notes& notes) {
  const auto instance_of = [&](Module& module) { return Instance::of(module, name, notes); };
  const auto is_inside_retry = [&](const Module& module, std::int64_t usual) {
    return module.order.value_or(usual) > modules.retry.order.value_or(usual_retry_order);
  };
  PolicySettings policy{.name = name, .breaker = off, .retry = off};
  if (const auto breaker = instance_of(modules.breaker)) carry_breaker(*breaker, policy);
  if (const auto retry = instance_of(modules.retry)) carry_retry(*retry, policy);
  if (const auto limiter = instance_of(modules.rate_limiter)) carry_rate_limiter(*limiter, policy);

  const auto time_limiter = instance_of(modules.time_limiter);
  carry_time_limiter(time_limiter ? &*time_limiter : nullptr,
                     is_inside_retry(modules.time_limiter, usual_time_limiter_order), policy);
  if (!time_limiter) {
    notes.always_differs(line, fmt::format("a name with no time limiter gets a `timeout` of {}, plus its "
                                           "pauses; set it to what the HTTP client allows",
                                           config::duration_text(PolicySettings{}.timeout)));
  }

  const auto bulkhead = instance_of(modules.bulkhead);
  const auto pool = instance_of(modules.thread_pool);
  if (bulkhead) carry_bulkhead(*bulkhead, policy);
  if (pool && bulkhead) {
    pool->drop("the thread pool of " + config::shown(name) +
               ", which also has a plain bulkhead; a dependency has only one");
  } else if (pool) {
    carry_thread_pool(*pool, policy);
  }

  if (policy.retry.enabled && policy.breaker.enabled &&
      is_inside_retry(modules.breaker, usual_breaker_order)) {
    notes.always_differs(line,
                         "the breaker sees one result for each call, where Resilience4j retries outside it "
                         "and counts each attempt");
  }
  if (policy.retry.enabled && (policy.rate_limit.rate || policy.bulkhead != BulkheadSettings{})) {
    notes.always_differs(line,
                         "a call passes the rate limit once and keeps its bulkhead permit through all its "
                         "attempts, where Resilience4j asks for each attempt");
  }
  note_absent_modules(modules, name, notes);
  return policy;
}

void settle(PolicySettings& policy, int line, const Names& names, Notes& notes) {
  if (const auto name = config::parse_name(policy.name); !name) {
    notes.problems.add(line,
                       "an instance cannot be named " + config::shown(policy.name) + ": " + name.error());
  }
  for (const auto& [key, message] : flaws_in(policy)) {
    notes.problems.add(line, fmt::format("{} would get a `{}` that cannot work: it {}",
                                         config::shown(policy.name), key, message));
  }
  if (policy.name != "inbound") return;
  while (std::ranges::count(names, policy.name, &Names::value_type::second) > 0) policy.name += "-calls";
  notes.differs(
      line, "`inbound` is reserved for a service's own side, so this is named " + config::shown(policy.name));
}

std::string service_in(const Properties& properties, Notes& notes) {
  const Property* const named = properties.find("spring.application.name");
  const auto name = config::parse_name(named != nullptr ? properties.resolved(named->text).value_or("") : "");
  if (!name) {
    notes.differs(named != nullptr ? named->line : 1,
                  "the file gives no `spring.application.name`, so the service is named `application`");
  }
  return name.value_or("application");
}

}  // namespace

std::expected<Imported, std::vector<config::Problem>> from_resilience4j(
    std::string_view text, std::string_view name, std::span<const std::string> profiles) {
  Notes notes{name};
  const Properties properties = in_effect(read_properties(text, notes), profiles, notes);
  if (!notes.problems.empty()) return std::unexpected{notes.problems.sorted()};
  Modules modules = modules_in(properties, notes);
  if (names_in(modules).empty()) instantiate_configs(modules, notes);
  const Names names = names_in(modules);
  if (names.empty()) {
    notes.problems.add(
        1,
        "the file has no Resilience4j instances or configs, such as `resilience4j.retry.instances`; "
        "if they are under a Spring profile, choose it with --profile");
  } else if (names.size() > most_names) {
    notes.problems.add(names[most_names].first,
                       fmt::format("the file has more than {} instances; split it", most_names));
  }
  if (!notes.problems.empty()) return std::unexpected{notes.problems.sorted()};

  std::vector<PolicySettings> policies;
  for (const auto& [line, instance] : names)
    settle(policies.emplace_back(policy_for(instance, line, modules, notes)), line, names, notes);
  if (!notes.problems.empty()) return std::unexpected{notes.problems.sorted()};
  for (const Module* module : modules.all()) note_leftovers(*module, notes);
  notes.once(names.front().first, Note::Kind::dropped,
             "fallback methods, which are in the code; give a dependency a `fallback` where it had one");
  return Imported{.yaml = file_text(service_in(properties, notes), policies),
                  .notes = std::move(notes).sorted()};
}

}  // namespace ballast::tools::importing

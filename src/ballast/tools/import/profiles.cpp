// Which documents of a Spring file apply.

#include <algorithm>
#include <set>

#include "ballast/core/text.hpp"
#include "ballast/tools/import/properties.hpp"

namespace ballast::tools::importing {
namespace {

using Profiles = std::set<std::string, std::less<>>;

constexpr int deepest_condition = 32;

/// Null if the document always applies.
const Property* condition_of(const Properties& document) {
  const Property* const condition = document.find("spring.config.activate.on-profile");
  return condition != nullptr ? condition : document.find("spring.profiles");
}

/// Evaluates names joined by `!`, `&`, `|`, commas and parentheses, up to the end or a closing parenthesis.
bool holds(std::string_view& rest, const Profiles& active, int depth = 0) {
  bool any = false;
  bool all = true;
  bool negated = false;
  while (!(rest = trimmed(rest)).empty() && depth < deepest_condition) {
    const std::string_view word = rest.substr(0, std::max<std::size_t>(rest.find_first_of("!&|,()"), 1));
    rest.remove_prefix(word.size());
    if (word == ")") break;
    if (word == "!") {
      negated = !negated;
    } else if (word == "|" || word == ",") {
      any |= std::exchange(all, true);
    } else if (word != "&") {
      const bool value = word == "(" ? holds(rest, active, depth + 1) : active.contains(trimmed(word));
      all &= value != std::exchange(negated, false);
    }
  }
  return any || all;
}

void add_listed(const Properties& common, std::string_view key, Profiles& profiles) {
  const Property* const list = common.find(key);
  const std::string names = list != nullptr ? common.resolved(list->text).value_or("") : "";
  for (std::string_view rest = names; !rest.empty();) profiles.emplace(pop_member(rest));
}

Profiles active_profiles(std::span<const Properties> documents, std::span<const std::string> chosen) {
  Properties common;
  for (const Properties& document : documents) {
    if (condition_of(document) != nullptr) continue;
    for (const Property& property : document.all()) common.add(property);
  }
  Profiles active{chosen.begin(), chosen.end()};
  if (active.empty()) add_listed(common, "spring.profiles.active", active);
  add_listed(common, "spring.profiles.include", active);
  if (active.empty()) add_listed(common, "spring.profiles.default", active);
  if (active.empty()) active.emplace("default");
  for (const std::string& name : Profiles{active})
    add_listed(common, "spring.profiles.group." + name, active);
  return active;
}

bool has_policies(const Properties& document) {
  return std::ranges::any_of(document.all(), [](const Property& property) {
    return !property.path.empty() && relaxed(property.path.front()) == "resilience4j";
  });
}

}  // namespace

Properties in_effect(std::span<const Properties> documents, std::span<const std::string> profiles,
                     Notes& notes) {
  const Profiles active = active_profiles(documents, profiles);
  Properties properties;
  for (const Properties& document : documents) {
    const Property* const condition = condition_of(document);
    std::string_view rest = condition != nullptr ? std::string_view{condition->text} : "";
    if (holds(rest, active)) {
      for (const Property& property : document.all()) properties.add(property);
    } else if (has_policies(document)) {
      notes.dropped(condition->line, "this document applies only under the profile " +
                                         config::shown(condition->text) + "; choose profiles with --profile");
    }
  }
  return properties;
}

}  // namespace ballast::tools::importing

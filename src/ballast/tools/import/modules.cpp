#include "ballast/tools/import/modules.hpp"

#include <algorithm>
#include <charconv>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace ballast::tools::importing {
namespace {

using config::shown;

std::string dotted(std::span<const std::string> path) { return fmt::to_string(fmt::join(path, ".")); }

/// Null unless `word` names one of the module's two maps.
Blocks* blocks_named(std::string_view word, Module& module) {
  if (word == "configs") return &module.configs;
  return word == "instances" || word == "backends" || word == "limiters" ? &module.instances : nullptr;
}

void add_setting(Block& block, const Property& property, const Properties& properties, Notes& notes) {
  const std::string key = dotted(std::span{property.path}.subspan(4));
  const auto text = property.text.contains("${") ? properties.resolved(property.text) : property.text;
  if (!text) {
    notes.dropped(property.line, fmt::format("{} is {}, whose value this file does not give", shown(key),
                                             shown(property.text)));
    return;
  }
  if (*text != property.text) {
    notes.differs(property.line,
                  fmt::format("{} is taken as {}, whatever the environment says", shown(key), shown(*text)));
  }
  if (!text->empty()) block.settings[relaxed(key)] = {.key = key, .text = *text, .line = property.line};
}

/// Whether the property has a place in the module.
bool place(const Property& property, Module& module, const Properties& properties, Notes& notes) {
  const auto& path = property.path;
  if (path.size() == 2) return property.text.empty();
  const std::string word = relaxed(path[2]);
  if (word.ends_with("aspectorder")) {
    std::int64_t order = 0;
    const std::string_view text = property.text;
    if (std::from_chars(text.begin(), text.end(), order).ec == std::errc{}) module.order = order;
    return module.order.has_value();
  }
  Blocks* const blocks = blocks_named(word, module);
  if (blocks == nullptr || (path.size() <= 4 && !property.text.empty())) return false;
  if (path.size() == 3) return true;
  Block& block = blocks->try_emplace(path[3], Block{.line = property.line}).first->second;
  if (path.size() > 4) add_setting(block, property, properties, notes);
  return true;
}

struct Leftover {
  /// Their relaxed keys, between spaces.
  std::string_view keys;
  std::string_view reason;
  /// It is no part of a policy, so saying so once is enough.
  bool is_minor = false;
};

constexpr auto leftovers = std::to_array<Leftover>({
    {.keys = " recordexceptions ignoreexceptions retryexceptions recordfailurepredicate recordresultpredicate"
             " ignoreexceptionpredicate retryexceptionpredicate resultpredicate ",
     .reason = "Ballast sees no Java classes. A 5xx, a transport error or a timeout is a failure, and "
               "`retry.statuses` says what is retried"},
    {.keys = " intervalbifunction consumeresultbeforeretryattempt contextpropagators ",
     .reason = "it names Java code"},
    {.keys = " enableexponentialbackoff exponentialbackoffmultiplier exponentialmaxwaitdurationinopenstate"
             " enablerandomizedwait randomizedwaitfactor ",
     .reason = "the breaker always stays open for `open_for`"},
    {.keys = " maxwaitdurationinhalfopenstate transitiontostateafterwaitduration ",
     .reason = "Ballast replaces a probe that does not return"},
    {.keys = " automatictransitionfromopentohalfopenenabled ",
     .reason = "the first call after `open_for` is always a probe",
     .is_minor = true},
    {.keys = " failaftermaxattempts ",
     .reason = "the caller gets the last reply as it was",
     .is_minor = true},
    {.keys = " cancelrunningfuture ",
     .reason = "an attempt that times out is always cancelled",
     .is_minor = true},
    {.keys = " corethreadpoolsize keepaliveduration ",
     .reason = "the bulkhead has no threads",
     .is_minor = true},
    {.keys = " registerhealthindicator allowhealthindicatortofail eventconsumerbuffersize subscribeforevents"
             " writablestacktraceenabled ignoreclassbindingexceptions ",
     .reason = "it concerns only Spring or the JVM; Ballast reports in /metrics and `ballast status`",
     .is_minor = true},
});

void note_leftover(const std::string& key, const Setting& setting, Notes& notes) {
  const auto* const known = std::ranges::find_if(
      leftovers, [&](const Leftover& one) { return one.keys.contains(" " + key + " "); });
  if (known == leftovers.end()) {
    notes.dropped(setting.line, shown(setting.key) +
                                    " is not a setting that is known here; check its spelling and its place");
  } else if (known->is_minor) {
    notes.once(setting.line, Note::Kind::dropped, fmt::format("{}: {}", shown(setting.key), known->reason));
  } else {
    notes.dropped(setting.line, fmt::format("{}: {}", shown(setting.key), known->reason));
  }
}

}  // namespace

Modules modules_in(const Properties& properties, Notes& notes) {
  Modules modules;
  for (const Property& property : properties.all()) {
    const auto& path = property.path;
    if (path.size() > 2 && relaxed(dotted(path)).starts_with("spring.cloud.circuitbreaker."))
      notes.once(property.line, Note::Kind::dropped, "the settings of Spring Cloud CircuitBreaker");
    if (path.size() < 2 || relaxed(path[0]) != "resilience4j") continue;
    const auto is_its_module = [&](const Module* module) {
      return relaxed(module->name) == relaxed(path[1]);
    };
    const auto all = modules.all();
    const auto* const module = std::ranges::find_if(all, is_its_module);
    if (module == all.end() || !place(property, **module, properties, notes))
      notes.dropped(property.line, shown(dotted(path)) + " has no counterpart");
  }
  return modules;
}

void note_leftovers(const Module& module, Notes& notes) {
  for (const Blocks* blocks : {&module.instances, &module.configs}) {
    for (const auto& [name, block] : *blocks) {
      if (!block.is_used && blocks == &module.configs) {
        notes.dropped(block.line,
                      fmt::format("no instance builds on the {} config {}", module.name, shown(name)));
      }
      for (const auto& [key, setting] : block.settings) {
        if (block.is_used && !setting.is_used) note_leftover(key, setting, notes);
      }
    }
  }
}

}  // namespace ballast::tools::importing

#include "ballast/tools/import/instance.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "ballast/config/quantities.hpp"

namespace ballast::tools::importing {
namespace {

constexpr std::size_t longest_ancestry = 32;

/// The config that `block` builds on, or null.
Block* base_of(Block& block, std::string_view name, Module& module, Notes& notes) {
  const auto config_named = [&](std::string_view wanted) {
    const auto found = module.configs.find(wanted);
    return found == module.configs.end() ? nullptr : &found->second;
  };
  const auto named = block.settings.find(relaxed("baseConfig"));
  if (named == block.settings.end()) {
    // Only a circuit breaker looks for a config of its own name.
    Block* const namesake = module.name == Modules{}.breaker.name ? config_named(name) : nullptr;
    Block* const base = namesake != nullptr ? namesake : config_named("default");
    return base == &block ? nullptr : base;
  }
  Setting& setting = named->second;
  setting.is_used = true;
  Block* const base = config_named(setting.text);
  if (base == nullptr) {
    notes.problems.add(
        setting.line, fmt::format("there is no {} config {} to build on; add it under `configs`", module.name,
                                  config::shown(setting.text)));
  }
  return base;
}

}  // namespace

std::optional<Instance> Instance::of(Module& module, std::string_view name, Notes& notes) {
  const auto found = module.instances.find(name);
  if (found == module.instances.end()) return std::nullopt;
  std::vector<Block*> blocks;
  for (Block* block = &found->second; block != nullptr;
       block = base_of(*block, blocks.size() == 1 ? name : "default", module, notes)) {
    if (blocks.size() == longest_ancestry) {
      notes.problems.add(found->second.line,
                         "the configs that this builds on form a loop; remove a `baseConfig`");
      break;
    }
    blocks.emplace_back(block)->is_used = true;
  }
  return Instance{std::move(blocks), notes};
}

const Setting* Instance::find(Keys keys) const {
  const Setting* first = nullptr;
  for (Block* block : blocks_) {
    for (const std::string_view key : keys) {
      const auto found = block->settings.find(relaxed(key));
      if (found == block->settings.end()) continue;
      found->second.is_used = true;
      if (first == nullptr) first = &found->second;
    }
  }
  return first;
}

int Instance::line_of(Keys keys) const {
  const Setting* const setting = find(keys);
  return setting != nullptr ? setting->line : line();
}

template <class Parse>
auto Instance::read(Keys keys, const Parse& parse) const {
  std::optional<typename std::invoke_result_t<Parse, std::string_view>::value_type> value;
  const Setting* const setting = find(keys);
  if (setting == nullptr) return value;
  if (const auto parsed = parse(config::trimmed(setting->text))) {
    value = *parsed;
  } else {
    notes_->problems.add(setting->line, fmt::format("{} cannot be {}: {}", config::shown(setting->key),
                                                    config::shown(setting->text), parsed.error()));
  }
  return value;
}

std::optional<Duration> Instance::duration(Keys keys) const { return read(keys, parse_spring_duration); }

std::optional<double> Instance::number(Keys keys, double least, double most) const {
  return read(keys, [&](std::string_view text) -> config::Parsed<double> {
    auto value = config::parse_number(text);
    if (!value || (*value >= least && *value <= most)) return value;
    return std::unexpected{fmt::format("it must be from {} to {}", least, most)};
  });
}

std::optional<std::uint32_t> Instance::count(Keys keys, std::uint32_t least, std::uint32_t most) const {
  return read(keys, [&](std::string_view text) -> config::Parsed<std::uint32_t> {
    if (config::parse_number(text).value_or(0) > most) {
      notes_->differs(line_of(keys), fmt::format("{} is lowered to {}, the most that Ballast takes",
                                                 config::shown(find(keys)->key), most));
      return most;
    }
    auto value = config::parse_count(text);
    if (!value || *value >= least) return value;
    return std::unexpected{fmt::format("it must be at least {}", least)};
  });
}

bool Instance::flag(Keys keys) const { return read(keys, config::parse_switch).value_or(false); }

std::optional<std::size_t> Instance::choice(Keys keys, Keys words) const {
  return read(keys, [&](std::string_view text) -> config::Parsed<std::size_t> {
    const auto* const word = std::ranges::find(words, relaxed(text), relaxed);
    if (word == words.end()) return std::unexpected{config::suggestion(text, words)};
    return static_cast<std::size_t>(word - words.begin());
  });
}

void Instance::drop(std::string message) const {
  for (Block* block : blocks_) {
    for (auto& [key, setting] : block->settings) setting.is_used = true;
  }
  notes_->dropped(line(), std::move(message));
}

std::optional<Instance> Instance::from_where_set(Keys keys) const {
  const auto first = std::ranges::find_if(
      blocks_, [&](Block* block) { return Instance{{block}, *notes_}.find(keys) != nullptr; });
  if (first == blocks_.end()) return std::nullopt;
  return Instance{{first, blocks_.end()}, *notes_};
}

}  // namespace ballast::tools::importing

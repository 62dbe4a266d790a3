#include "ballast/sidecar/admin/switchboard.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "ballast/sidecar/log.hpp"

namespace ballast::sidecar::admin {
namespace {

// By `Position`.
constexpr std::array breaker_forces{Force::none, Force::open, Force::closed};
constexpr std::array fallback_forces{FallbackForce::none, FallbackForce::active, FallbackForce::disabled};

Position position_of(const auto& forces, auto force) {
  return static_cast<Position>(std::ranges::find(forces, force) - forces.begin());
}

/// Keeps the items that have this name. If none has, returns how to mend it.
template <class Item>
std::optional<std::string> keep_named(std::vector<Item>& items, std::string_view name, auto name_of_item) {
  std::vector<std::string_view> names(items.size());
  std::ranges::transform(items, names.begin(), name_of_item);
  names.erase(std::ranges::unique(names).begin(), names.end());
  std::erase_if(items, [&](const Item& item) { return name_of_item(item) != name; });
  return items.empty() ? std::optional{config::suggestion(name, names)} : std::nullopt;
}

}  // namespace

std::string_view route_name(const Dependency& dependency, const Route& route) {
  if (!route.config.match.empty()) return route.config.match;
  return dependency.config().routes.empty() ? "(all)" : "(other)";
}

std::string Switchboard::Switch::title() const {
  const std::string& name = dependency.config().name;
  return dependency.config().routes.empty() ? name
                                            : fmt::format("{} {}", name, route_name(dependency, route));
}

void Switchboard::Switch::set(Position position, Instant now, Instant end) {
  ordered = position;
  until = end;
  if (standing.stage == Stage::breaker) {
    route.pipeline.breaker().force(breaker_forces.at(std::to_underlying(position)), now, end);
  } else {
    route.pipeline.fallback().force(fallback_forces.at(std::to_underlying(position)), end);
  }
}

void Switchboard::Switch::lift(std::string_view how, Instant now) {
  const std::string next = standing.position == Position::lifted
                               ? ""
                               : fmt::format("; the file forces it {}", standing.position_name());
  log_info(fmt::format("{}: the override of the {} {}{}", title(), standing.stage_name(), how, next));
  set(Position::lifted, now, never);
}

void Switchboard::follow(const Generation& generation) {
  using Name = std::tuple<std::string_view, std::string_view, Stage>;
  const auto name_of_switch = [](const Switch& one) {
    return Name{one.dependency.config().name, one.route.config.match, one.standing.stage};
  };
  const std::vector<Switch> earlier = std::exchange(switches_, {});
  std::map<Name, const Switch*> before;
  for (const Switch& one : earlier) before.emplace(name_of_switch(one), &one);

  const auto add_switch = [&](const Switch& fresh) {
    Switch& one = switches_.emplace_back(fresh);
    const Switch* const old = before[name_of_switch(one)];
    if (old != nullptr && old->ordered != Position::lifted) one.set(old->ordered, loop_.now(), old->until);
    if (one.standing.position != (old != nullptr ? old->standing.position : Position::lifted)) {
      log_warning(
          one.standing.position == Position::lifted
              ? fmt::format("{}: the file no longer forces the {}", one.title(), one.standing.stage_name())
              : fmt::format("{}: the {} is forced {} by the file", one.title(), one.standing.stage_name(),
                            one.standing.position_name()));
    }
  };
  for (Dependency& dependency : generation.each_dependency()) {
    for (Route& route : dependency.routes()) {
      const auto add = [&](Setting standing) {
        add_switch({.dependency = dependency, .route = route, .standing = standing});
      };
      const ForceSettings& force = route.pipeline.settings().force;
      add({.stage = Stage::breaker, .position = position_of(breaker_forces, force.breaker)});
      if (route.config.rules.fallback.empty()) continue;
      add({.stage = Stage::fallback, .position = position_of(fallback_forces, force.fallback)});
    }
  }
}

std::expected<std::vector<Switchboard::Switch*>, std::string> Switchboard::find(const Order& order) {
  std::vector<Switch*> found(switches_.size());
  std::ranges::transform(switches_, found.begin(), [](Switch& one) { return &one; });

  std::string subject = config::shown(order.dependency);
  const auto dependency = [](const Switch* one) -> std::string_view { return one->dependency.config().name; };
  if (const auto mend = keep_named(found, order.dependency, dependency)) {
    return std::unexpected{fmt::format("there is no dependency {}; {}", subject, *mend)};
  }
  if (order.route) {
    const std::string& name = *order.route;
    if (const auto mend = keep_named(
            found, name, [](const Switch* one) { return route_name(one->dependency, one->route); })) {
      return std::unexpected{fmt::format("{} has no route {}; {}", subject, config::shown(name), *mend)};
    }
    subject = fmt::format("the route {} of {}", config::shown(name), subject);
  }
  std::erase_if(found, [&](const Switch* one) { return one->standing.stage != order.setting.stage; });
  if (found.empty()) {
    return std::unexpected{subject + " has no fallback to force; to stop its calls, force its breaker open"};
  }
  return found;
}

std::expected<std::size_t, std::string> Switchboard::carry_out(const Order& order, std::string_view author,
                                                               Instant now) {
  auto found = find(order);
  if (!found) return std::unexpected{found.error()};
  const Setting& setting = order.setting;
  if (setting.position == Position::lifted) {
    std::erase_if(*found, [](const Switch* one) { return one->ordered == Position::lifted; });
    for (Switch* one : *found) one->lift(fmt::format("is lifted, on an order from {}", author), now);
  } else {
    const std::string span = order.span == forever ? "with no expiry" : "for " + spelled(order.span);
    for (Switch* one : *found) {
      one->set(setting.position, now, after(now, order.span));
      log_warning(fmt::format("{}: the {} is forced {} {}, on an order from {}", one->title(),
                              setting.stage_name(), setting.position_name(), span, author));
    }
  }
  wake();
  return found->size();
}

void Switchboard::wake() {
  const Instant now = loop_.now();
  Instant next = never;
  for (Switch& one : switches_) {
    if (now >= one.until) one.lift("has expired", now);
    next = std::min(next, one.until);
  }
  timer_.set(next);
}

std::vector<Override> Switchboard::overrides(Instant now) const {
  std::vector<Override> all;
  for (const Switch& one : switches_) {
    Override held{.dependency = one.dependency,
                  .route = one.route,
                  .setting = one.standing,
                  .standing = one.ordered == Position::lifted || now >= one.until};
    if (!held.standing) {
      held.setting.position = one.ordered;
      held.left = between(now, one.until);
    }
    if (held.setting.position != Position::lifted) all.push_back(held);
  }
  return all;
}

}  // namespace ballast::sidecar::admin

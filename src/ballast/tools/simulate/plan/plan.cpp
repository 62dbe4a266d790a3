#include "ballast/tools/simulate/plan/plan.hpp"

#include <algorithm>
#include <cmath>

#include "ballast/tools/simulate/plan/steps.hpp"

namespace ballast::tools::simulate {
namespace {

void check_load_name(const std::string& name, int line, const Plan& plan, config::Report& report) {
  if (plan.find_load(name)) return;
  report.add(line, name.empty() ? "there are several loads; say which one this changes, with `load`"
                                : not_among(name, "load", plan.setting.loads, &Load::name));
}

void check_timeline(const Plan& plan, config::Report& report) {
  for (const Change& change : plan.setting.timeline) {
    if (change.at >= plan.setting.duration) {
      report.add(change.line,
                 "`at` must be before the end, which `duration` puts at " + text_of(plan.setting.duration));
    }
    if (change.service.empty()) {
      check_load_name(change.load, change.line, plan, report);
    } else if (const auto index = plan.find_tier(change.service); !index) {
      report.add(change.line, no_such_service(change.service, plan));
    } else if (const Tier& tier = plan.tiers[*index]; replicas_of(change, tier).second > tier.replicas) {
      report.add(change.line, "this reaches past the replicas of " + config::shown(change.service) +
                                  ", which number " + std::to_string(tier.replicas) +
                                  "; lower `replicas` or `first`");
    }
  }
}

void settle_windows(Plan& plan, config::Report& report) {
  Setting& setting = plan.setting;
  for (Window& window : setting.windows) {
    window.from = window.from.value_or(setting.warm_up);
    window.to = window.to.value_or(setting.duration);
    if (*window.from >= *window.to || *window.to > setting.duration) {
      report.add(window.line,
                 config::shown(window.name) + " must end after it starts, and within `duration`");
    }
    if (!window.load.empty()) check_load_name(window.load, window.line, plan, report);
  }
}

void check_expectations(const Plan& plan, config::Report& report) {
  const Setting& setting = plan.setting;
  for (const auto& [figure, bounds, window, service, line] : setting.expectations) {
    if (std::ranges::count(setting.windows, window, &Window::name) == 0)
      report.add(line, not_among(window, "window", setting.windows, &Window::name));
    if (!service.empty() && !plan.find_tier(service)) report.add(line, no_such_service(service, plan));
    if (figure == Figure::slow && !setting.slow_after)
      report.add(line, "`slow` needs to know what is slow; add, say, `slow_after: 1s` at the top level");
  }
}

}  // namespace

std::optional<std::size_t> Plan::find_tier(std::string_view service) const {
  for (std::size_t index = 0; index < tiers.size(); ++index) {
    if (tiers[index].service.name == service) return index;
  }
  return std::nullopt;
}

std::optional<std::size_t> Plan::find_load(std::string_view name) const {
  for (std::size_t index = 0; index < setting.loads.size(); ++index) {
    if (setting.loads[index].name == name || (name.empty() && setting.loads.size() == 1)) return index;
  }
  return std::nullopt;
}

Plan make_plan(Setting setting, graph::Graph graph, config::Report& report) {
  Plan plan{.setting = std::move(setting), .graph = std::make_unique<const graph::Graph>(std::move(graph))};
  lay_out_fleet(plan, report);
  if (!report.empty()) return plan;
  trace_loads(plan, report);
  check_timeline(plan, report);
  settle_windows(plan, report);
  check_expectations(plan, report);
  return plan;
}

std::pair<std::uint32_t, std::uint32_t> replicas_of(const Change& change, const Tier& tier) {
  const std::uint32_t first = change.first - 1;
  const double* share = std::get_if<double>(&change.replicas);
  if (share == nullptr) return {first, first + std::get<std::uint32_t>(change.replicas)};
  if (*share == 1) return {first, std::max(tier.replicas, change.first)};
  const auto count = static_cast<std::uint32_t>(std::lround(*share * tier.replicas));
  return {first, first + std::max(count, *share > 0 ? 1U : 0U)};
}

}  // namespace ballast::tools::simulate

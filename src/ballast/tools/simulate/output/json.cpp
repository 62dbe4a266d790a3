#include <cmath>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "ballast/tools/simulate/output.hpp"

namespace ballast::tools::simulate {
namespace {

namespace json = boost::json;

/// JSON has no infinity.
json::value json_of(std::optional<double> value, Unit unit) {
  if (!value) return nullptr;
  if (std::isinf(*value)) return "never";
  if (unit == Unit::count) return static_cast<std::uint64_t>(*value);
  return *value;
}

std::string key_for(const FigureKind& kind) {
  const std::string name{kind.name};
  if (kind.unit == Unit::seconds) return name + "_seconds";
  return kind.unit == Unit::per_second ? name + "_per_second" : name;
}

json::object json_of(const WindowResult& window, const Plan& plan) {
  json::object figures;
  for (const FigureKind& kind : figure_kinds)
    figures[key_for(kind)] = json_of(window.figures[kind.figure], kind.unit);
  json::object& services = figures["services"].emplace_object();
  for (std::size_t tier = 0; tier < plan.tiers.size(); ++tier) {
    json::object& service = services[plan.tiers[tier].service.name].emplace_object();
    for (const Figure figure : service_figures)
      service[key_for(kind_of(figure))] = json_of(window.tiers[tier][figure], kind_of(figure).unit);
  }
  return figures;
}

json::object json_of(const Slice& slice, const Plan& plan) {
  json::object arrivals;
  for (std::size_t tier = 0; tier < plan.tiers.size(); ++tier)
    arrivals[plan.tiers[tier].service.name] = slice.arrivals[tier];
  return {{"from_seconds", in_seconds(slice.from)},
          {"requests", slice.requests},
          {"good", slice.good},
          {"degraded", slice.degraded},
          {"p99_seconds", json_of(slice.p99, Unit::seconds)},
          {"services", std::move(arrivals)}};
}

json::object json_of(const Finding& finding) {
  const auto& [figure, bounds, window, service, line] = *finding.expectation;
  return {{"line", line},
          {"window", window},
          {"service", service.empty() ? json::value() : json::value(service)},
          {"figure", kind_of(figure).name},
          {"expected", bounds.text},
          {"found", json_of(finding.value, kind_of(figure).unit)},
          {"holds", finding.holds}};
}

json::object json_of(const Result& result) {
  const Plan& plan = *result.plan;
  json::object windows;
  for (std::size_t index = 0; index < result.windows.size(); ++index)
    windows[plan.setting.windows[index].name] = json_of(result.windows[index], plan);
  json::object links;
  for (const LinkResult& link : result.links) {
    json::object& counts = links[link.link->name].emplace_object();
    for (const auto& [name, count] : link_counts) counts[name] = link.*count;
  }
  json::array findings;
  for (const Finding& finding : result.findings) findings.emplace_back(json_of(finding));
  json::array slices;
  for (const Slice& slice : result.slices) slices.emplace_back(json_of(slice, plan));
  return {{"name", plan.setting.name},
          {"windows", std::move(windows)},
          {"dependencies", std::move(links)},
          {"expectations", std::move(findings)},
          {"not_simulated", json::array(plan.omissions.begin(), plan.omissions.end())},
          {"slices", std::move(slices)}};
}

}  // namespace

std::string to_json(const Scenario& scenario, std::span<const Result> results) {
  json::array variants;
  for (const Result& result : results) variants.emplace_back(json_of(result));
  return json::serialize(json::object{{"title", scenario.title},
                                      {"seed", scenario.seed},
                                      {"holds", all_hold(results)},
                                      {"variants", std::move(variants)}}) +
         '\n';
}

}  // namespace ballast::tools::simulate

#include <cmath>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "ballast/tools/drill/output.hpp"

namespace ballast::tools::drill {
namespace {

namespace json = boost::json;

json::object figures_in(const Span& seen) {
  json::object subjects;
  for (const auto& [subject, tally] : seen.tallies) {
    json::object& figures = subjects[subject].emplace_object();
    if (!tally.memory) figures["calls"] = tally.calls;
    for (const FigureKind& kind : figure_kinds) {
      if (const std::optional<double> value = seen.figure(subject, kind.figure))
        figures[kind.name] = std::isinf(*value) ? nullptr : json::value(*value);
    }
  }
  return subjects;
}

json::object json_of(const Phase& phase, const Result& result) {
  json::array faults;
  for (std::size_t index = 0; index < phase.hits.size(); ++index) {
    const config::Fault& fault = phase.stage->faults[index].fault;
    faults.push_back(
        {{"sidecar", fault.sidecar}, {"description", to_string(fault)}, {"hits", phase.hits[index]}});
  }
  json::array findings;
  for (const auto& [holds, subject, expected, found] : phase.findings)
    findings.push_back({{"holds", holds}, {"of", subject}, {"expected", expected}, {"found", found}});
  return {{"name", phase.name},
          {"from_seconds", result.time_of(phase.seen.from)},
          {"to_seconds", result.time_of(phase.seen.to)},
          {"holds", phase.holds()},
          {"faults", std::move(faults)},
          {"figures", figures_in(phase.seen)},
          {"findings", std::move(findings)}};
}

}  // namespace

std::string to_json(const Plan& plan, const Result& result) {
  json::array phases;
  for (const Phase& phase : result.phases) phases.push_back(json_of(phase, result));
  json::array skipped;
  for (const Stage* stage : result.skipped) skipped.emplace_back(stage->name);
  const json::object document{
      {"title", plan.title},           {"hypothesis", plan.hypothesis},
      {"passed", result.has_passed()}, {"aborted", result.abort ? json::value(*result.abort) : nullptr},
      {"phases", std::move(phases)},   {"skipped", std::move(skipped)}};
  return json::serialize(document) + '\n';
}

}  // namespace ballast::tools::drill

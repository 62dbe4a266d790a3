#include "ballast/sidecar/admin/recent.hpp"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

namespace ballast::sidecar::admin {
namespace {

boost::json::object describe_decision(const Decision& decision, Instant now) {
  boost::json::object described{{"policy", decision.policy},
                                {"kind", decision.kind},
                                {"count", decision.count},
                                {"first_seconds_ago", in_seconds(between(decision.first, now))},
                                {"last_seconds_ago", in_seconds(between(decision.last, now))}};
  if (!decision.cause.empty()) described["cause"] = decision.cause;
  if (!decision.endpoint.empty()) described["endpoint"] = decision.endpoint;
  if (const auto& results = decision.results) {
    described["window"] = {{"calls", results->calls},
                           {"failure_rate", results->failure_rate()},
                           {"slow_rate", results->slow_rate()}};
  }
  return described;
}

}  // namespace

std::string decisions_json(const Overview& overview, Instant now) {
  Decisions::Census census;
  for (Dependency& dependency : overview.generation->each_dependency()) {
    for (Route& route : dependency.routes()) {
      const PolicySettings& policy = route.pipeline.settings();
      Counts& counts = census[policy.name] = route.pipeline.metrics(now).counts;
      if (!policy.retry.enabled) counts.retries_refused = {};  // where none is expected, that is no news
    }
  }
  boost::json::array all;
  for (const Decision& decision : overview.decisions.look(std::move(census), overview.started, now))
    all.emplace_back(describe_decision(decision, now));
  return serialize(boost::json::object{{"decisions", std::move(all)}}) + '\n';
}

}  // namespace ballast::sidecar::admin

#include "ballast/drill/status.hpp"

#include <algorithm>

#include "ballast/core/reason.hpp"
#include "ballast/core/stats/meter.hpp"

namespace ballast::drill {
namespace {

using tools::drill::Tally;

std::uint64_t count_in(const boost::json::value& value) { return value.to_number<std::uint64_t>(); }

Tally total_of(const boost::json::value& route, Instant now) {
  Tally total{.degraded = count_in(route.at("fallbacks")), .attempts = count_in(route.at("attempts"))};
  total.good = total.degraded;
  for (std::size_t index = 0; index < reason_names.size(); ++index) {
    const auto reason = static_cast<Reason>(index);
    if (reason == Reason::withheld) continue;  // a repeat, which says nothing of the dependency
    const std::uint64_t calls = count_in(route.at("calls").at(name_of(reason)));
    total.calls += calls;
    total.good += is_healthy(reason) ? calls : 0;
    total.refused += is_refusal(reason) ? calls : 0;
  }
  const boost::json::array& latencies = route.at("latency_counts").as_array();
  for (std::size_t index = 0; index < latencies.size(); ++index) {
    total.add_latency(index < latency_bounds.size() ? latency_bounds.at(index) : 2 * latency_bounds.back(),
                      count_in(latencies[index]));
  }
  if (const boost::json::value& breaker = route.at("breaker"); !breaker.is_null())
    total.opened = breaker.at("state") == "closed" ? never : now;
  return total;
}

}  // namespace

tools::drill::Tallies totals_in(const boost::json::value& status, Instant now) {
  const std::string service{status.at("service").as_string()};
  tools::drill::Tallies totals;
  if (const auto& resident = status.at("resident_bytes"); !resident.is_null())
    totals[service].memory = count_in(resident);
  for (const boost::json::value& dependency : status.at("dependencies").as_array()) {
    Tally& total = totals[service + "/" + std::string{dependency.at("name").as_string()}];
    for (const boost::json::value& route : dependency.at("routes").as_array()) total += total_of(route, now);
  }
  return totals;
}

Tally growth(const Tally& before, Tally total) {
  const auto deduct = [](std::uint64_t& count, std::uint64_t earlier) { count -= std::min(count, earlier); };
  if (total.calls < before.calls) return {.opened = total.opened};
  for (const auto count : {&Tally::calls, &Tally::good, &Tally::degraded, &Tally::refused})
    deduct(total.*count, before.*count);
  if (total.attempts) deduct(*total.attempts, before.attempts.value_or(0));
  for (const auto& [latency, count] : before.latencies) deduct(total.latencies[latency], count);
  std::erase_if(total.latencies, [](const auto& bucket) { return bucket.second == 0; });
  return total;
}

}  // namespace ballast::drill

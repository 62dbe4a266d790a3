#include "ballast/cli/report.hpp"

#include <fmt/format.h>

#include "ballast/cli/cells.hpp"
#include "ballast/cli/table.hpp"
#include "ballast/core/reason.hpp"

namespace ballast::cli {
namespace {

namespace json = boost::json;

std::string calls_that(const json::value& route, bool (*counts)(Reason)) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < reason_names.size(); ++i) {
    const json::value* calls = route.at("calls").as_object().if_contains(reason_names.at(i));
    if (calls != nullptr && counts(static_cast<Reason>(i))) sum += calls->to_number<std::uint64_t>();
  }
  return std::to_string(sum);
}

// Each of these gives a route's cells in one table, or none if it has no place there.

Row call_cells(const json::value& route) {
  const json::value& breaker = route.at("breaker");
  const json::value& bulkhead = route.at("bulkhead");
  return {
      breaker.is_null() ? "off" : cell::text(breaker.at("state")),
      calls_that(route, [](Reason /*reason*/) { return true; }),
      calls_that(route, is_failure),
      calls_that(route, is_refusal),
      cell::count(route.at("retries")),
      cell::count(route.at("fallbacks")),
      bulkhead.is_null() ? "-" : cell::count(bulkhead.at("in_use")) + "/" + cell::count(bulkhead.at("limit")),
      cell::latency(route.at("p50_seconds")),
      cell::latency(route.at("p99_seconds"))};
}

Row hedge_cells(const json::value& route) {
  const json::value& hedge = route.at("hedge");
  if (hedge.is_null()) return {};
  return {cell::count(hedge.at("sent")),
          cell::count(hedge.at("won")),
          cell::percent(hedge.at("win_rate")),
          cell::latency(hedge.at("delay_seconds")),
          fmt::format("{:.1f}", hedge.at("tokens").to_number<double>()),
          cell::count(hedge.at("ties_broken")),
          cell::breakdown(hedge.at("refused"))};
}

Row tenant_cells(const json::value& route) {
  const json::value& tenants = route.at("tenants");
  if (tenants.is_null()) return {};
  return {cell::count(tenants.at("tracked")), cell::count(tenants.at("overflowed"))};
}

Row unless_blank(std::string only) { return only == "-" ? Row{} : Row{std::move(only)}; }

Row observed_cells(const json::value& route) {
  return unless_blank(cell::breakdown(route.at("would_refuse")));
}

Row fallback_cells(const json::value& route) {
  return unless_blank(cell::span(route.at("fallback_active_seconds")));
}

/// After a blank line; or nothing, if there are only headings.
std::string section(const std::vector<Row>& rows, std::size_t text_columns) {
  return rows.size() > 1 ? '\n' + tabulate(rows, text_columns) : "";
}

std::string route_table(const json::value& sidecar, Row headings, Row (*cells_of)(const json::value&),
                        std::size_t text_columns = 2) {
  headings.insert(headings.begin(), {"DEPENDENCY", "ROUTE"});
  std::vector<Row> rows{std::move(headings)};
  for (const json::value& dependency : sidecar.at("dependencies").as_array()) {
    for (const json::value& route : dependency.at("routes").as_array()) {
      Row row = cells_of(route);
      if (row.empty()) continue;
      row.insert(row.begin(), {cell::text(dependency.at("name")), cell::text(route.at("name"))});
      rows.push_back(std::move(row));
    }
  }
  return section(rows, text_columns);
}

std::string endpoint_table(const json::value& sidecar) {
  std::vector<Row> rows{
      {"DEPENDENCY", "ENDPOINT", "STATE", "ATTEMPTS", "FAILED", "FAILING", "IN FLIGHT", "LATENCY"}};
  for (const json::value& dependency : sidecar.at("dependencies").as_array()) {
    for (const json::value& endpoint : dependency.at("endpoints").as_array()) {
      rows.push_back({cell::text(dependency.at("name")), cell::text(endpoint.at("address")),
                      cell::text(endpoint.at("state")), cell::count(endpoint.at("attempts")),
                      cell::count(endpoint.at("failures")), cell::percent(endpoint.at("failure_rate")),
                      cell::count(endpoint.at("in_flight")), cell::latency(endpoint.at("latency_seconds"))});
    }
  }
  return section(rows, 3);
}

std::string check_table(const json::value& sidecar) {
  std::vector<Row> rows{{"DEPENDENCY", "ENDPOINT", "CHECKS", "LAST FAILURE", "PASSED", "FAILED"}};
  for (const json::value& dependency : sidecar.at("dependencies").as_array()) {
    for (const json::value& endpoint : dependency.at("endpoints").as_array()) {
      const json::value* checks = endpoint.as_object().if_contains("checks");
      if (checks == nullptr || checks->is_null()) continue;
      const json::value& failure = checks->at("last_failure");
      rows.push_back({cell::text(dependency.at("name")), cell::text(endpoint.at("address")),
                      checks->at("down").as_bool() ? "down" : "up",
                      failure.is_null() ? "-" : cell::text(failure), cell::count(checks->at("passed")),
                      cell::count(checks->at("failed"))});
    }
  }
  return section(rows, 4);
}

std::string queue_table(const json::value& sidecar) {
  std::vector<Row> rows{{"DEPENDENCY", "QUEUED", "DELIVERED", "WAITING", "OLDEST", "UNDELIVERABLE"}};
  const auto if_counted = [](const json::value& count) { return count.is_null() ? "-" : cell::count(count); };
  for (const json::value& dependency : sidecar.at("dependencies").as_array()) {
    const json::value& queue = dependency.at("queue");
    if (queue.is_null()) continue;
    rows.push_back({cell::text(dependency.at("name")), cell::count(queue.at("events").at("queued")),
                    cell::count(queue.at("events").at("delivered")), if_counted(queue.at("waiting")),
                    cell::span(queue.at("oldest_seconds")), if_counted(queue.at("undeliverable"))});
  }
  return section(rows, 1);
}

std::string override_table(const json::value& sidecar) {
  std::vector<Row> rows{{"DEPENDENCY", "ROUTE", "FORCED", "BY", "EXPIRES IN"}};
  for (const json::value& held : sidecar.at("switches").as_array()) {
    const json::value& left = held.at("seconds_left");
    rows.push_back({cell::text(held.at("dependency")), cell::text(held.at("route")),
                    cell::text(held.at("stage")) + " " + cell::text(held.at("position")),
                    cell::text(held.at("source")), left.is_null() ? "never" : cell::span(left)});
  }
  return section(rows, 4);
}

std::string fault_table(const json::value& sidecar) {
  const json::value* faults = sidecar.as_object().if_contains("faults");
  if (faults == nullptr) return {};
  std::vector<Row> rows{{"INJECTED FAULT", "BY", "HITS"}};
  for (const json::value& fault : faults->as_array()) {
    rows.push_back(
        {cell::text(fault.at("description")), cell::text(fault.at("drill")), cell::count(fault.at("hits"))});
  }
  return section(rows, 2);
}

std::string child_table(const json::value& sidecar) {
  const json::value* children = sidecar.as_object().if_contains("children");
  if (children == nullptr) return {};
  const auto if_any = [](const json::value& text) { return text.is_null() ? "-" : cell::text(text); };
  std::vector<Row> rows{{"CHILD", "SUPERVISOR", "STATE", "READY", "LAST END", "PID", "RESTARTS"}};
  for (const json::value& child : children->as_array()) {
    const json::value& pid = child.at("pid");
    rows.push_back({cell::text(child.at("name")), if_any(child.at("supervisor")),
                    cell::text(child.at("state")), child.at("ready").as_bool() ? "yes" : "no",
                    if_any(child.at("last_end")), pid.is_null() ? "-" : cell::count(pid),
                    cell::count(child.at("restarts"))});
  }
  return section(rows, 5);
}

std::string_view readiness_of(const json::value& sidecar) {
  if (sidecar.at("ready").as_bool()) return "ready";
  const json::value* stopping = sidecar.as_object().if_contains("stopping");
  return stopping == nullptr || stopping->as_bool() ? "stopping" : "not ready";
}

std::string reload_notice(const json::value& sidecar) {
  const json::value* reloads = sidecar.as_object().if_contains("reloads");
  if (reloads == nullptr || reloads->at("problem").is_null()) return {};
  return "Its changed file is not in force: " + cell::text(reloads->at("problem")) + "\n";
}

std::string store_table(const json::value& sidecar) {
  const json::value* store = sidecar.as_object().if_contains("store");
  if (store == nullptr || store->is_null()) return {};
  const json::value& unknown = store->at("unknown_keys");
  return section({{"STORE", "STATE", "TRANSACTIONS", "FAILED", "OWED", "UNKNOWN KEYS"},
                  {cell::text(store->at("location")), store->at("up").as_bool() ? "up" : "down",
                   cell::count(store->at("transactions")), cell::count(store->at("failures")),
                   cell::count(store->at("owed_steps")), unknown.is_null() ? "-" : cell::count(unknown)}},
                 2);
}

std::string member_table(const json::value& members) {
  std::vector<Row> rows{{"MEMBER", "SERVICE", "ENDPOINT", "ZONE", "STATE", "READY", "PHI"}};
  const auto if_any = [](const json::value& text) { return text.is_null() ? "-" : cell::text(text); };
  for (const json::value& member : members.at("known").as_array()) {
    const json::value& phi = member.at("phi");
    rows.push_back({if_any(member.at("name")) + (member.at("self").as_bool() ? " (self)" : ""),
                    if_any(member.at("service")), if_any(member.at("endpoint")), if_any(member.at("zone")),
                    cell::text(member.at("state")), member.at("ready").as_bool() ? "yes" : "no",
                    phi.is_null() ? "-" : fmt::format("{:.1f}", phi.to_number<double>())});
  }
  const json::value* obstacle = members.as_object().if_contains("not_advertised_because");
  if (obstacle == nullptr || obstacle->is_null()) return section(rows, 6);
  return section(rows, 6) + "\nThe service is not offered, because " + cell::text(*obstacle) + ".\n";
}

std::string membership_tables(const json::value& sidecar) {
  const json::value* members = sidecar.as_object().if_contains("members");
  if (members == nullptr || members->is_null()) return {};
  if (const json::value& gossip = members->at("gossip"); !gossip.is_null()) {
    return member_table(*members) +
           section({{"GOSSIP SENT", "SUSPICIONS", "CONVICTIONS", "DROPPED"},
                    {cell::count(gossip.at("sent")), cell::count(gossip.at("suspicions")),
                     cell::count(gossip.at("convictions")), cell::breakdown(gossip.at("dropped"))}},
                   0);
  }
  const json::value& coordinator = members->at("coordinator");
  const std::string state =
      coordinator.at("up").as_bool() ? "up" : "down: " + cell::text(coordinator.at("failure"));
  return member_table(*members) + section({{"COORDINATOR", "OFFERED", "STATE"},
                                           {cell::text(coordinator.at("location")),
                                            members->at("advertised").as_bool() ? "yes" : "no", state}},
                                          3);
}

}  // namespace

std::string status_report(const json::value& sidecar) {
  const auto up = sidecar.at("uptime_seconds").to_number<std::uint64_t>();
  return fmt::format("{}: {}, up {}:{:02}:{:02}, Ballast {}\n", cell::text(sidecar.at("service")),
                     readiness_of(sidecar), up / 3600, up / 60 % 60, up % 60,
                     cell::text(sidecar.at("version"))) +
         reload_notice(sidecar) +
         route_table(
             sidecar,
             {"BREAKER", "CALLS", "FAILED", "REFUSED", "RETRIES", "FALLBACKS", "PERMITS", "P50", "P99"},
             call_cells, 3) +
         endpoint_table(sidecar) + check_table(sidecar) +
         route_table(sidecar, {"HEDGES", "WON", "WINNING", "DELAY", "TOKENS", "TIES BROKEN", "NOT SENT"},
                     hedge_cells) +
         route_table(sidecar, {"TENANTS", "OVERFLOWS"}, tenant_cells) +
         route_table(sidecar, {"WOULD HAVE REFUSED"}, observed_cells) +
         route_table(sidecar, {"FALLING BACK FOR"}, fallback_cells) + queue_table(sidecar) +
         override_table(sidecar) + fault_table(sidecar) + store_table(sidecar) + child_table(sidecar) +
         membership_tables(sidecar);
}

std::string switches_report(const json::value& sidecar) {
  const std::size_t held = sidecar.at("switches").as_array().size();
  const json::value* changed = sidecar.as_object().if_contains("changed");
  const bool in_vain = changed != nullptr && cell::count(*changed) == "0";
  return fmt::format("{}: {}{} override{}\n{}", cell::text(sidecar.at("service")),
                     in_vain ? "no switch was set there, so none is lifted; " : "",
                     held == 0 ? "no" : std::to_string(held), held == 1 ? "" : "s", override_table(sidecar));
}

}  // namespace ballast::cli

#include "ballast/tools/simulate/scenario/parts.hpp"

namespace ballast::tools::simulate {
namespace {

constexpr std::size_t most_services = 1000;
constexpr std::size_t most_routes = 100;
constexpr std::size_t most_calls = 1000;

Table<Conditions> request_condition_keys() {
  using S = Conditions;
  const auto status = config::scalar("status", config::parse_failure_status);
  return {in_a_scenario,
          {
              {"latency", latency_kind(), &S::latency, "The work for one request, which holds a worker."},
              {"delay", latency_kind(), &S::delay, "How long a reply takes to leave. It holds no worker."},
              {"stall", stall_kind(), &S::stall, "Makes a share of the requests take longer."},
              {"errors", share_kind(), &S::errors, "The requests that fail."},
              {"status", status, &S::status, "The status that they fail with."},
          }};
}

bool read_call_site(const Field& field, CallSite& site) {
  using S = CallSite;
  static const Table<S> table{
      in_a_scenario,
      {
          {"to", name_kind(), &S::to, "The dependency."},
          {"request", request_kind(), &S::request, "Its method and path."},
          {"key", config::on_or_off(), &S::key, "Whether it has an Idempotency-Key."},
          {"times", count_from(1, most_replicas), &S::times, "How many such calls run at once."},
      }};
  site.line = field.line;
  if (field.node->form == config::Value::Form::scalar) return name_kind().read(field, site.to);
  return read_mapping(table, field, site, {"to"});
}

/// An item that is itself a list holds calls that run at once.
bool read_steps(const Field& field, std::vector<Step>& steps) {
  for (const Field& item : listed_items(field, most_calls)) {
    Step step;
    for (const Field& call : listed_items(item, most_calls)) read_call_site(call, step.emplace_back());
    if (!step.empty()) steps.push_back(std::move(step));
  }
  return true;
}

Table<Handler> call_keys() {
  return {in_a_scenario,
          {{"calls", config::compound("calls", read_steps), &Handler::calls, "What it calls, in turn."}}};
}

bool read_handler_routes(const Field& field, std::vector<Handler>& routes) {
  static const auto table =
      Table<Handler>{
          in_a_scenario,
          {{"match", config::scalar("match", config::parse_match), &Handler::match, "Its requests."}}}
          .plus(call_keys())
          .with(&Handler::conditions, request_condition_keys());
  for (const Field& item : listed_items(field, most_routes))
    read_mapping(table, item, routes.emplace_back(), {"match"});
  return true;
}

Table<Service> service_keys() {
  using S = Service;
  const auto abandoned = config::one_of<bool>({{"finish", false}, {"drop", true}});
  return Table<S>{
      in_a_scenario,
      {
          {"replicas", count_from(1, most_replicas), &S::replicas,
           "How many there are, each with its sidecar."},
          {"routes", config::compound("routes", read_handler_routes), &S::routes, "For some requests."},
          {"baggage", config::on_or_off(), &S::forwards_baggage, "Whether it forwards `baggage`."},
          {"abandoned", abandoned, &S::drops_abandoned, "What it does with a request whose caller has left."},
      }}
      .with(&S::handler, call_keys().with(&Handler::conditions, condition_keys()));
}

}  // namespace

Table<Conditions> condition_keys() {
  using S = Conditions;
  const auto state = config::one_of<State>(
      {{"up", State::up}, {"down", State::down}, {"unreachable", State::unreachable}, {"hung", State::hung}});
  return request_condition_keys().plus(
      {in_a_scenario,
       {
           {"workers", count_from(1, 1'000'000), &S::workers, "How many requests a replica serves at once."},
           {"queue", count_from(0, 1'000'000), &S::queue, "How many more may wait."},
           {"state", state, &S::state, "Whether it answers at all."},
       }});
}

bool read_services(const Field& field, Setting& setting) {
  static const Table<Service> table = service_keys();
  for (const Field& entry : named_entries(field, most_services))
    read_mapping(table, entry, find_or_add(setting.services, entry.key, entry.line));
  return true;
}

}  // namespace ballast::tools::simulate

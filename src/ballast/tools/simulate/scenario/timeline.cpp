#include "ballast/tools/simulate/scenario/parts.hpp"

namespace ballast::tools::simulate {
namespace {

constexpr std::size_t most_loads = 100;
constexpr std::size_t most_changes = 250;
/// A request notes its windows in the bits of one word.
constexpr std::size_t most_windows = 15;
constexpr Duration longest_patience = std::chrono::hours{24};
constexpr std::string_view unnamed_load = "users";

bool read_request(const Field& field, Request& request) {
  config::Match match;
  if (!request_kind().read(field, match)) return false;
  request.method = match.method;
  request.path = match.path;
  return true;
}

Table<Load> load_keys() {
  using S = Load;
  const auto priority = config::one_of<Priority>({{name_of(Priority::sheddable), Priority::sheddable},
                                                  {name_of(Priority::normal), Priority::normal},
                                                  {name_of(Priority::critical), Priority::critical}});
  const auto patience = config::only_if(
      config::positive_duration(), [](Duration span) { return span <= longest_patience; },
      "must be at most 24h");
  return Table<S>{in_a_scenario,
                  {
                      {"to", name_kind(), &S::to, "A service, or SERVICE/DEPENDENCY."},
                      {"rate", rate_kind(), &S::rate, "How often requests arrive, on average."},
                      {"timeout", patience, &S::timeout, "When a user gives up."},
                      {"priority", priority, &S::priority, "The priority that its requests claim."},
                      {"tenant", name_kind(), &S::tenant, "Whose requests they are."},
                      {"items", count_from(1, 1'000'000'000), &S::items, "How many things they ask for."},
                  }}
      .with(&S::request,
            Table<Request>{in_a_scenario,
                           {
                               {"request", config::compound("request", read_request), "What is sent."},
                               {"host", name_kind(), &Request::host, "For a gateway's routes."},
                               {"key", config::on_or_off(), &Request::key, "Has an Idempotency-Key."},
                           }});
}

bool read_some_replicas(const Field& field, Change& change) {
  if (field.node->text.contains('%')) return share_kind().read(field, change.replicas.emplace<double>());
  return count_from(1, most_replicas).read(field, change.replicas.emplace<std::uint32_t>());
}

Table<Change> change_keys() {
  using S = Change;
  return Table<S>{
      in_a_scenario,
      {
          {"at", config::duration(), &S::at, "When it starts."},
          {"for", config::positive_duration(), &S::span, "How long it lasts."},
          {"service", name_kind(), &S::service, "The service that it changes."},
          {"replicas", config::compound("count", read_some_replicas), "How many of its replicas."},
          {"first", count_from(1, most_replicas), &S::first, "The first of those."},
          {"load", name_kind(), &S::load, "The load that it changes."},
          {"rate", rate_kind(), &S::rate, "The load's rate."},
          {"burst", count_from(1, 1'000'000), &S::burst, "Requests that arrive all at once."},
      }}
      .with(&S::conditions, condition_keys());
}

void check_subject(const Field& item, const Change& change) {
  const bool of_load = item.find("load") || item.find("rate") || item.find("burst");
  const bool has_conditions = !change.conditions.text().empty();
  const bool of_service =
      has_conditions || item.find("service") || item.find("replicas") || item.find("first");
  if (of_load && of_service) {
    item.refuse("has an entry that changes both a service and a load; write one entry for each");
  } else if (of_load ? !change.rate && change.burst == 0 : !has_conditions) {
    item.refuse("has an entry that changes nothing; add, say, `errors: 50%`, `state: down` or `rate: 500/s`");
  } else if (of_service && change.service.empty()) {
    item.refuse("has an entry without `service`; name the one that it changes");
  }
}

}  // namespace

bool read_loads(const Field& field, Setting& setting) {
  static const Table<Load> table = load_keys();
  const auto read = [&](const Field& entry, const std::string& name) {
    Load& load = find_or_add(setting.loads, name, entry.line);
    if (const auto to = entry.find("to")) load.line = to->line;
    if (!load.to.empty()) return read_mapping(table, entry, load);
    return read_mapping(table, entry, load, {"to", "rate"});
  };
  const auto is_single = [](const config::Entry& entry) {
    return entry.value->form == config::Value::Form::scalar;
  };
  if (std::ranges::any_of(field.node->entries, is_single))
    return read(field, setting.loads.size() == 1 ? setting.loads.front().name : std::string{unnamed_load});
  for (const Field& entry : named_entries(field, most_loads)) read(entry, entry.key);
  return true;
}

bool read_timeline(const Field& field, Setting& setting) {
  static const Table<Change> table = change_keys();
  setting.timeline.clear();
  for (const Field& item : listed_items(field, most_changes)) {
    Change change{.line = item.line};
    // A key that cannot be read would seem to be missing.
    if (read_mapping(table, item, change, {"at"}) && field.report->empty()) check_subject(item, change);
    setting.timeline.push_back(std::move(change));
  }
  std::ranges::stable_sort(setting.timeline, {}, &Change::at);
  return true;
}

bool read_windows(const Field& field, Setting& setting) {
  static const Table<Window> table{in_a_scenario,
                                   {
                                       {"from", config::duration(), &Window::from, "When it starts."},
                                       {"to", config::duration(), &Window::to, "When it ends."},
                                       {"load", name_kind(), &Window::load, "Only this load's requests."},
                                   }};
  for (const Field& entry : named_entries(field, most_windows)) {
    if (entry.key == whole_run) entry.refuse("is the window that every scenario has; choose another name");
    read_mapping(table, entry, find_or_add(setting.windows, entry.key, entry.line));
  }
  return true;
}

}  // namespace ballast::tools::simulate

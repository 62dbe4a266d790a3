#include "ballast/cli/queue_report.hpp"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>

#include "ballast/cli/stored_text.hpp"
#include "ballast/cli/table.hpp"
#include "ballast/config/text.hpp"

namespace ballast::cli {
namespace {

bool has_request(const durable::Entry& entry) { return entry.state != durable::EntryState::delivered; }

boost::json::object described_entry(const durable::Entry& entry) {
  using boost::json::value;
  return {{"id", entry.id.hex()},
          {"service", json_text(entry.queue)},
          {"key", json_text(entry.key)},
          {"request", json_text(entry.summary)},
          {"state", name_of(entry.state)},
          {"cause", entry.reason.empty() ? value{} : json_text(entry.reason)},
          {"executed", name_of(entry.executed)},
          {"status", entry.status == 0 ? value{} : value(entry.status)},
          {"attempts", entry.attempts},
          {"created", in_utc(entry.created)}};
}

}  // namespace

std::string entries_report(std::span<const durable::Entry> entries, bool more,
                           const durable::EntryFilter& filter) {
  if (entries.empty()) {
    return fmt::format("No request{} is {}.\n", filter.service ? " of " + config::shown(*filter.service) : "",
                       filter.state ? name_of(*filter.state) : "queued");
  }
  std::vector<Row> rows{{"ID", "SERVICE", "REQUEST", "STATE", "CAUSE", "EXECUTED", "CREATED", "ATTEMPTS"}};
  for (const durable::Entry& entry : entries) {
    rows.push_back({entry.id.hex(), config::visible(entry.queue, widest_cell),
                    config::visible(entry.summary, widest_cell), std::string{name_of(entry.state)},
                    or_dash(config::visible(entry.reason)), std::string{name_of(entry.executed)},
                    in_utc(entry.created), std::to_string(entry.attempts)});
  }
  return tabulate(rows, rows.front().size() - 1) + (more ? "\nThere are newer ones; raise --limit.\n" : "");
}

std::string entries_json(std::span<const durable::Entry> entries, bool more) {
  boost::json::array all;
  for (const durable::Entry& entry : entries) all.emplace_back(described_entry(entry));
  return serialize(boost::json::object{{"entries", std::move(all)}, {"more", more}}) + "\n";
}

std::string entry_report(const durable::WholeEntry& whole) {
  const auto& [entry, message] = whole;
  std::string text =
      labelled("Id", entry.id.hex()) + labelled("Service", entry.queue) + labelled("Key", entry.key) +
      labelled("Request", entry.summary) + labelled("State", name_of(entry.state)) +
      labelled("Cause", entry.reason) + labelled("Executed", name_of(entry.executed)) +
      labelled("Status", entry.status == 0 ? "" : std::to_string(entry.status)) +
      labelled("Attempts", std::to_string(entry.attempts)) + labelled("Created", in_utc(entry.created));
  if (!has_request(entry)) return text;
  std::string names;
  for (const auto& field : message.fields) names += (names.empty() ? "" : ", ") + field.first;
  return text + labelled("Headers", names) + labelled("Body", fmt::format("{} bytes", message.body.size()));
}

std::string entry_json(const durable::WholeEntry& whole) {
  boost::json::object described = described_entry(whole.entry);
  boost::json::array names;
  for (const auto& field : whole.message.fields) names.emplace_back(json_text(field.first));
  described["header_names"] = nullptr;
  described["body_bytes"] = nullptr;
  if (has_request(whole.entry)) {
    described["header_names"] = std::move(names);
    described["body_bytes"] = whole.message.body.size();
  }
  return serialize(described) + "\n";
}

std::string entry_changed_json(const durable::Entry& entry, std::string_view state) {
  return serialize(boost::json::object{{"id", entry.id.hex()}, {"state", state}}) + "\n";
}

}  // namespace ballast::cli

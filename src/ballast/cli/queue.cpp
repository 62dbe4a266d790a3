#include "ballast/cli/queue.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "ballast/cli/commands.hpp"
#include "ballast/cli/queue_report.hpp"

namespace ballast::cli {
namespace {

using durable::Entry;
using durable::EntryState;

std::optional<EntryState> entry_state_called(const std::optional<std::string>& word) {
  if (!word) return std::nullopt;
  const auto& names = durable::entry_state_names;
  return static_cast<EntryState>(std::ranges::find(names, *word) - names.begin());
}

/// Gives `act` the entry that the options name, or throws if there is none.
int with_entry(const QueueOptions& options, const auto& act) {
  const auto id = durable::Digest::from_hex(options.id.substr(options.id.rfind('/') + 1));
  if (!id) {
    complain(config::shown(options.id) + " is not an id. Give its 32 hexadecimal digits, or its Location");
    return exit_misuse;
  }
  const auto store = choose_store(options.store);
  if (!store) return exit_misuse;
  const auto connection = connect(*store);
  const auto found = durable::run_step(*connection, durable::FindEntry{.id = *id, .with_request = true});
  if (!found)
    throw std::runtime_error{id->hex() + " is not queued. It was dropped, or its reply has expired"};
  act(*connection, *found);
  return exit_fine;
}

struct EntryChange {
  bool (*make)(sql::Connection&, const Entry&);
  /// What could go wrong, if anything.
  std::string_view (*risk)(const Entry&);
  std::string_view done;
};

int change_entry(const QueueOptions& options, const EntryChange& change) {
  return with_entry(options, [&](sql::Connection& connection, const durable::WholeEntry& found) {
    const Entry& entry = found.entry;
    const auto refuse = [&](std::string_view why) {
      throw std::runtime_error{fmt::format("{} {}. Nothing was changed", entry.id.hex(), why)};
    };
    if (entry.state == EntryState::delivering) refuse("is being delivered; look at it again in a moment");
    if (const std::string_view risk = change.risk(entry); !risk.empty() && !options.force)
      refuse(fmt::format("{}. If that is no harm, add --force", risk));
    connection.begin(sql::Access::write);
    if (!change.make(connection, entry)) {
      refuse(entry.state == EntryState::delivered ? "has been delivered"
                                                  : "has changed meanwhile; look at it again");
    }
    connection.commit();
    print(options.json ? entry_changed_json(entry, change.done)
                       : fmt::format("{} is {}.\n", entry.id.hex(), change.done));
  });
}

std::string_view risk_of_retrying(const Entry& entry) {
  if (entry.state != EntryState::undeliverable) return {};
  if (entry.executed == Executed::maybe && !entry.repeatable) return "may have run, and would then run twice";
  return entry.ordered ? "could undo a later write to its target" : "";
}

std::string_view risk_of_dropping(const Entry& entry) {
  return entry.state == EntryState::waiting ? "is still waiting, and its caller counts on its delivery" : "";
}

}  // namespace

std::vector<std::string> queue_states() {
  return {durable::entry_state_names.begin(), durable::entry_state_names.end()};
}

int list_queue(const QueueOptions& options) {
  const auto store = choose_store(options.store);
  if (!store) return exit_misuse;
  durable::EntryFilter filter{.state = entry_state_called(options.state), .service = options.service};
  if (!filter.service && store->file) filter.service = store->file->service;
  std::vector<Entry> entries = durable::list_entries(*connect(*store), filter, options.limit + 1);
  const bool more = entries.size() > options.limit;
  if (more) entries.pop_back();
  print(options.json ? entries_json(entries, more) : entries_report(entries, more, filter));
  return exit_fine;
}

int show_queued(const QueueOptions& options) {
  return with_entry(options, [&](sql::Connection& /*connection*/, const durable::WholeEntry& found) {
    if (!options.body) return print(options.json ? entry_json(found) : entry_report(found));
    if (found.entry.state == EntryState::delivered) {
      throw std::runtime_error{found.entry.id.hex() +
                               " has been delivered, and its request is no longer kept"};
    }
    print(found.message.body);
  });
}

int retry_queued(const QueueOptions& options) {
  return change_entry(options, {.make = durable::retry_entry, .risk = risk_of_retrying, .done = "waiting"});
}

int drop_queued(const QueueOptions& options) {
  return change_entry(options, {.make = durable::drop_entry, .risk = risk_of_dropping, .done = "dropped"});
}

}  // namespace ballast::cli

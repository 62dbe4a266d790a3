#include "ballast/cli/keys.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "ballast/cli/commands.hpp"
#include "ballast/cli/keys_reply.hpp"
#include "ballast/cli/keys_report.hpp"

namespace ballast::cli {
namespace {

using durable::KeyFilter;
using durable::KeyRecord;
using durable::KeyState;

constexpr std::size_t most_namesakes_shown = 20;

KeyFilter filter_for(const KeysOptions& options, const StoreChoice& store) {
  if (options.service || !store.file) return {.service = options.service, .scope = options.scope};
  return {.service = store.file->service, .with_dependencies = true, .scope = options.scope};
}

std::optional<KeyState> state_for(KeysOptions::Listing listing) {
  switch (listing) {
    case KeysOptions::Listing::unknown: return KeyState::unknown;
    case KeysOptions::Listing::running: return KeyState::running;
    case KeysOptions::Listing::archived: return KeyState::archived;
    default: return std::nullopt;
  }
}

/// An id comes before a key that looks like one, which can still be named by its own id.
std::vector<KeyRecord> called(sql::Connection& connection, KeyFilter filter, const std::string& word) {
  filter.id = durable::Digest::from_hex(word);
  if (filter.id) {
    if (auto found = durable::list_keys(connection, filter, 1); !found.empty()) return found;
    filter.id.reset();
  }
  filter.key = word;
  std::vector<KeyRecord> found = durable::list_keys(connection, filter, most_namesakes_shown);
  // It may have been pasted from a header.
  const bool is_quoted = word.size() > 2 && word.starts_with('"') && word.ends_with('"');
  return found.empty() && is_quoted ? called(connection, filter, word.substr(1, word.size() - 2)) : found;
}

/// Throws unless `word` names one key. Of one that has been archived several times, it gives the latest.
KeyRecord the_key(sql::Connection& connection, KeyFilter filter, const std::string& word) {
  std::vector<KeyRecord> found = called(connection, filter, word);
  if (found.empty()) {
    filter.state = KeyState::archived;
    found = called(connection, filter, word);
  }
  if (found.empty()) {
    throw std::runtime_error{fmt::format("there is no key {}{}. It was never used, was freed, or has expired",
                                         config::shown(word), whose(filter))};
  }
  if (std::ranges::count(found, found.front().id, &KeyRecord::id) < std::ssize(found)) {
    throw std::runtime_error{fmt::format(
        "{} is a key in several scopes or services. Name one by its id, or with --scope or --service\n\n{}",
        config::shown(word), keys_table(found))};
  }
  return found.front();
}

std::string why_not_settled(const KeyRecord& record) {
  const std::string key = config::shown(record.name.key);
  switch (record.state) {
    case KeyState::running: return "the request with the key " + key + " is still running";
    case KeyState::unknown: return "the key " + key + " has changed meanwhile, so look at it again";
    default: return "the key " + key + " already has a result, which stands";
  }
}

}  // namespace

int list_keys(const KeysOptions& options) {
  const auto store = choose_store(options.store);
  if (!store) return exit_misuse;
  KeyFilter filter = filter_for(options, *store);
  filter.state = state_for(options.listing);
  std::vector<KeyRecord> records = durable::list_keys(*connect(*store), filter, options.limit + 1);
  const bool more = records.size() > options.limit;
  if (more) records.pop_back();
  print(options.json ? keys_json(records, more) : keys_report(records, more, filter));
  return exit_fine;
}

int show_key(const KeysOptions& options) {
  const auto store = choose_store(options.store);
  if (!store) return exit_misuse;
  const auto connection = connect(*store);
  const KeyRecord record = the_key(*connection, filter_for(options, *store), options.key);
  const KeptReply reply = durable::kept_reply(*connection, record);
  print(options.json ? key_json(record, reply) : key_report(record, reply));
  return exit_fine;
}

int settle_key(const KeysOptions& options) {
  const auto reply = reply_for(options.settlement);
  if (!reply) {
    complain(reply.error());
    return exit_misuse;
  }
  const auto store = choose_store(options.store);
  if (!store) return exit_misuse;
  const auto connection = connect(*store);
  // The search may be long, and must not hold up the sidecars' writes.
  const KeyRecord record = the_key(*connection, filter_for(options, *store), options.key);
  connection->begin(sql::Access::write);
  if (!durable::settle_key(*connection, record, *reply)) {
    throw std::runtime_error{why_not_settled(record) + ". Nothing was changed"};
  }
  connection->commit();
  print(options.json ? settled_json(record, *reply) : settled_report(record, *reply));
  return exit_fine;
}

}  // namespace ballast::cli

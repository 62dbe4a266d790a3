#include "ballast/durable/keys/records.hpp"

#include <deque>
#include <memory>

#include "ballast/durable/keys/steps.hpp"

namespace ballast::durable {
namespace {

std::string is_in(KeyState state) {
  switch (state) {
    case KeyState::running: return "expires = 0 AND " + std::string{key_is_running};
    case KeyState::unknown: return "expires = 0 AND NOT " + std::string{key_is_running};
    default: return "expires > 0";
  }
}

/// The end of a SELECT, from its FROM, that finds what a filter matches.
class KeySearch : Pinned {
 public:
  explicit KeySearch(const KeyFilter& filter)
      : clauses_{filter.state == KeyState::archived ? " FROM ballast_archived_keys WHERE "
                                                    : " FROM ballast_keys WHERE "} {
    clauses_ += filter.state ? is_in(*filter.state) : "TRUE";
    if (filter.id) clauses_ += " AND id = " + bind(std::string{filter.id->view()});
    if (filter.key) clauses_ += " AND name = " + bind(*filter.key);
    if (filter.scope) clauses_ += " AND scope = " + bind(*filter.scope);
    if (!filter.service) return;
    clauses_ += " AND (service = " + bind(*filter.service);
    if (filter.with_dependencies) {
      // These are the names that start with "SERVICE/", since the byte after a slash is a zero.
      clauses_ += " OR service >= " + bind(*filter.service + "/");
      clauses_ += " AND service < " + bind(*filter.service + "0");
    }
    clauses_ += ")";
  }

  sql::Rows select(sql::Connection& connection, const std::string& columns, const std::string& ending = "") {
    return connection.run("SELECT " + columns + clauses_ + ending, values_);
  }

 private:
  std::string bind(std::string bytes) {
    values_.emplace_back(sql::Bytes{bound_.emplace_back(std::move(bytes))});
    return "$" + std::to_string(values_.size());
  }

  std::string clauses_;
  std::deque<std::string> bound_;
  std::vector<sql::Value> values_;
};

KeyState state_in(const sql::Row& row) {
  if (row.integer(7) > 0) return KeyState::done;
  return row.integer(10) != 0 ? KeyState::running : KeyState::unknown;
}

/// Lets an operator act as a repeat of the request would. Null unless the row still meets the condition.
SharedRun operators_run(sql::Connection& connection, const KeyRecord& record, const std::string& condition) {
  const sql::Rows rows =
      connection.run("SELECT request, caller FROM ballast_keys WHERE id = $1 AND run = $2 AND " + condition,
                     {record.id.value(), record.run});
  if (rows.empty()) return nullptr;
  const Fingerprint fingerprint{.request = Digest::from_bytes(rows[0].text(0)),
                                .caller = Digest::from_bytes(rows[0].text(1))};
  return std::make_shared<KeyRun>(KeyRun{.use = {.name = record.name, .fingerprint = fingerprint}});
}

}  // namespace

std::vector<KeyRecord> list_keys(sql::Connection& connection, const KeyFilter& filter, std::size_t limit) {
  const bool archived = filter.state == KeyState::archived;
  const std::string columns = "id, service, scope, name, summary, run, created, expires, status, " +
                              (archived ? "0" : "reruns, " + std::string{key_is_running});
  std::vector<KeyRecord> records;
  for (const sql::Row& row : KeySearch{filter}.select(
           connection, columns, " ORDER BY created DESC, id LIMIT " + std::to_string(limit))) {
    records.push_back({.id = Digest::from_bytes(row.text(0)),
                       .name = {.service = std::string{row.text(1)},
                                .scope = std::string{row.text(2)},
                                .key = std::string{row.text(3)}},
                       .summary = std::string{row.text(4)},
                       .state = archived ? KeyState::archived : state_in(row),
                       .run = row.integer(5),
                       .reruns = row.integer(9),
                       .created = row.integer(6),
                       .expires = row.integer(7),
                       .status = static_cast<unsigned>(row.integer(8))});
  }
  return records;
}

std::int64_t count_unknown_keys(sql::Connection& connection, std::string_view service) {
  KeySearch search{{.state = KeyState::unknown, .service = std::string{service}, .with_dependencies = true}};
  return search.select(connection, "count(*)").at(0).integer(0);
}

std::optional<Message> kept_reply(sql::Connection& connection, const KeyRecord& record) {
  const SharedRun run = operators_run(connection, record, is_in(KeyState::done));
  if (!run) return std::nullopt;
  Finding found = run_step(connection, FindKey{.key = run});
  if (found.verdict != Verdict::replay) return std::nullopt;
  return std::move(found.reply);
}

bool settle_key(sql::Connection& connection, const KeyRecord& record, const std::optional<Message>& reply) {
  const SharedRun run = operators_run(connection, record, is_in(KeyState::unknown) + " {for update}");
  if (!run) return false;
  if (reply) {
    run_step(connection, CompleteKey{.key = run, .reply = reply->encode(), .status = reply->status});
  } else {
    connection.run("DELETE FROM ballast_keys WHERE id = $1", {record.id.value()});
  }
  return true;
}

}  // namespace ballast::durable

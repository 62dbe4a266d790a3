#include "ballast/durable/queue/records.hpp"

#include "ballast/durable/queue/states.hpp"

namespace ballast::durable {
namespace {

bool lock_if_unchanged(sql::Connection& connection, const Entry& seen) {
  connection.run("SELECT 1 FROM ballast_queue WHERE id = $1 {for update}", {seen.id.value()});
  return !connection
              .run("SELECT 1 FROM ballast_queue AS entry WHERE id = $1 AND attempts = $2 AND " +
                       entry_is(seen.state),
                   {seen.id.value(), seen.attempts})
              .empty();
}

}  // namespace

std::vector<Entry> list_entries(sql::Connection& connection, const EntryFilter& filter, std::size_t limit) {
  const std::string service = filter.service.value_or("");
  const std::string prefix = filter.service ? service + "/" : "";
  const sql::Rows rows = connection.run(
      "SELECT " + entry_columns() + " FROM ballast_queue AS entry WHERE " +
          (filter.state ? entry_is(*filter.state) : "expires IS NULL") +
          " AND ($1 = 0 OR queue = $2 OR substr(queue, 1, length($3)) = $3) ORDER BY created, place LIMIT $4",
      {filter.service ? 1 : 0, sql::Bytes{service}, sql::Bytes{prefix}, static_cast<std::int64_t>(limit)});
  std::vector<Entry> entries;
  entries.reserve(rows.size());
  for (const sql::Row& row : rows) entries.push_back(entry_in(row));
  return entries;
}

void FindEntry::run(sql::Connection& connection, std::span<FindEntry* const> steps) {
  static const std::string statement =
      "SELECT " + entry_columns() +
      ", batch.step, CASE WHEN batch.whole = 1 OR entry.expires IS NOT NULL THEN message END"
      " FROM ballast_queue AS entry, ballast_queued_messages AS kept {and batch}"
      " WHERE entry.id = batch.id AND kept.id = batch.id";
  sql::Batch batch{"step", "id", "whole"};
  for (FindEntry* step : steps) {
    step->result.reset();
    batch.add({std::ssize(batch), step->id.value(), step->with_request ? 1 : 0});
  }
  for (const sql::Row& row : connection.run_batch(statement, batch)) {
    const std::size_t last = row.cells.size() - 1;
    steps[static_cast<std::size_t>(row.integer(last - 1))]->result = {
        .entry = entry_in(row), .message = row.is_null(last) ? Message{} : Message::decode(row.text(last))};
  }
}

Census count_entries(sql::Connection& connection, std::string_view queue) {
  static const std::string statement = "SELECT " + entry_is_pending() +
                                       ", count(*), {now} - min(created) FROM ballast_queue AS entry"
                                       " WHERE queue = $1 AND expires IS NULL GROUP BY 1";
  Census census;
  for (const sql::Row& row : connection.run(statement, {sql::Bytes{queue}})) {
    const bool is_pending = row.integer(0) != 0;
    (is_pending ? census.waiting : census.undeliverable) = row.integer(1);
    if (is_pending) census.longest_wait = std::chrono::milliseconds{row.integer(2)};
  }
  return census;
}

bool retry_entry(sql::Connection& connection, const Entry& seen) {
  if (seen.state == EntryState::delivered || !lock_if_unchanged(connection, seen)) return false;
  connection.run(
      "UPDATE ballast_queue SET abandoned = 0, owner = 0, run = 0, executed = $2, due = {now},"
      " gives_up = {now} + max_age WHERE id = $1",
      {seen.id.value(), std::to_underlying(seen.executed)});
  return true;
}

bool drop_entry(sql::Connection& connection, const Entry& seen) {
  if (!lock_if_unchanged(connection, seen)) return false;
  connection.run("DELETE FROM ballast_queue WHERE id = $1", {seen.id.value()});
  connection.run("DELETE FROM ballast_queued_messages WHERE id = $1", {seen.id.value()});
  return true;
}

}  // namespace ballast::durable

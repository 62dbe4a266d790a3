#include "ballast/durable/sweeper.hpp"

#include <algorithm>
#include <array>

namespace ballast::durable {
namespace {

constexpr std::int64_t rows_at_once = 256;

std::size_t sweep_keys(sql::Connection& connection) {
  const sql::Rows due = connection.run(
      "SELECT id, archive, length(reply) FROM ballast_keys WHERE expires > 0 AND expires <= {now}"
      " ORDER BY expires LIMIT $1 {skip locked}",
      {rows_at_once});
  sql::Batch all{"id"};
  sql::Batch archived{"id"};
  sql::Batch large{"id"};
  for (const sql::Row& row : due) {
    const sql::Bytes id{row.text(0)};
    all.add({id});
    if (row.integer(1) > 0) archived.add({id});
    if (row.integer(2) == 0) large.add({id});
  }
  connection.run_batch(R"(
    INSERT INTO ballast_archived_keys (id, run, created, expires, status, service, scope, name, summary)
    SELECT ballast_keys.id, run, created, {now} + archive, status, service, scope, name, summary
    FROM ballast_keys {and batch} WHERE ballast_keys.id = batch.id ON CONFLICT (id, run) DO NOTHING)",
                       archived);
  connection.run_batch("DELETE FROM ballast_large_replies WHERE id IN (SELECT batch.id {from batch})", large);
  connection.run_batch("DELETE FROM ballast_keys WHERE id IN (SELECT batch.id {from batch})", all);
  return due.size();
}

/// A table whose rows only need deleting.
struct Perishable {
  std::string table;
  std::string key;
  std::string expiry;

  std::size_t sweep(sql::Connection& connection) const {
    return connection
        .run("DELETE FROM " + table + " WHERE (" + key + ") IN (SELECT " + key + " FROM " + table +
                 " WHERE " + expiry + " <= {now} LIMIT $1 {skip locked}) RETURNING 1",
             {rows_at_once})
        .size();
  }
};

void sweep_after(Store& store, Duration delay, Duration interval) {
  const auto timed_sweep = [](sql::Connection& connection) {
    const Instant began = std::chrono::steady_clock::now();
    return sweep(connection) ? began : never;
  };
  const auto go_on = [&store, interval](Answer<Instant> backlog_since) {
    if (backlog_since.value_or(never) != never)
      return sweep_after(store, 4 * between(*backlog_since, std::chrono::steady_clock::now()), interval);
    // At random, so that a fleet does not sweep in step.
    sweep_after(store, scaled(interval, 0.5 + (static_cast<double>(random_number() % 1000) / 1000)),
                interval);
  };
  store.submit(sql::Access::write, timed_sweep, go_on,
               std::max<Duration>(delay, std::chrono::milliseconds{1}));
}

}  // namespace

bool sweep(sql::Connection& connection) {
  static const auto perishables = std::to_array<Perishable>({
      {.table = "ballast_archived_keys", .key = "id, run", .expiry = "expires"},
      {.table = "ballast_spent_tokens", .key = "id", .expiry = "expires"},
      {.table = "ballast_fenced_writes", .key = "id", .expiry = "expires"},
      {.table = "ballast_changes", .key = "id", .expiry = "expires"},
      {.table = "ballast_queue", .key = "id", .expiry = "expires"},
      {.table = "ballast_queued_messages", .key = "id", .expiry = "expires"},
      {.table = "ballast_owners", .key = "id", .expiry = "until"},
  });
  std::size_t most = sweep_keys(connection);
  for (const Perishable& perishable : perishables) most = std::max(most, perishable.sweep(connection));
  return most == rows_at_once;
}

void keep_swept(Store& store, Duration interval) { sweep_after(store, interval, interval); }

}  // namespace ballast::durable

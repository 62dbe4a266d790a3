#include "ballast/durable/queue/intake.hpp"

#include <map>
#include <set>
#include <vector>

#include "ballast/durable/queue/states.hpp"

namespace ballast::durable {
namespace {

struct Namesake {
  Entry entry;
  Fingerprint fingerprint;
};

/// Of the values that the steps have for one part of their kinship.
sql::Batch batch_of(const auto& steps, std::optional<Digest> Kinship::* part) {
  sql::Batch batch{"kin"};
  for (const auto* step : steps) {
    if (const std::optional<Digest>& kin = step->kinship.*part) batch.add({kin->value()});
  }
  return batch;
}

std::map<Digest, Namesake> namesakes_of(sql::Connection& connection, const std::vector<Enqueue*>& steps) {
  static const std::string statement = "SELECT " + entry_columns() +
                                       ", name, request, caller FROM ballast_queue AS entry {and batch}"
                                       " WHERE entry.name = batch.kin";
  std::map<Digest, Namesake> namesakes;
  for (const sql::Row& row : connection.run_batch(statement, batch_of(steps, &Kinship::name))) {
    const auto from_end = [&](std::size_t back) {
      return Digest::from_bytes(row.text(row.cells.size() - back));
    };
    namesakes[from_end(3)] = {.entry = entry_in(row),
                              .fingerprint = {.request = from_end(2), .caller = from_end(1)}};
  }
  return namesakes;
}

Enqueue::Result judge_repeat(const Namesake& first, const Fingerprint& asked) {
  if (const std::optional<Verdict> difference = difference_of(first.fingerprint, asked)) {
    return {.verdict = difference == Verdict::mismatch ? Enqueue::Verdict::mismatch
                                                       : Enqueue::Verdict::other_caller};
  }
  return {.verdict = Enqueue::Verdict::repeat, .entry = first.entry};
}

/// Returns the first of so many places. The queue's row stays locked, which makes its bound exact and lets
/// entries appear only in the order of their places.
std::int64_t reserve_places(sql::Connection& connection, std::string_view queue, std::int64_t count) {
  return connection
      .run(
          "INSERT INTO ballast_queue_ends VALUES ($1, $2) ON CONFLICT (queue) DO UPDATE"
          " SET place = ballast_queue_ends.place + excluded.place RETURNING place - $2",
          {sql::Bytes{queue}, count})[0]
      .integer(0);
}

void insert_entries(sql::Connection& connection, const std::vector<const Enqueue*>& steps,
                    std::int64_t place) {
  sql::Batch entries{"id",     "queue",  "place",   "name",    "lane",       "request",
                     "caller", "pause",  "max_age", "ttl",     "repeatable", "executed",
                     "reason", "status", "key",     "summary", "peer"};
  sql::Batch messages{"id", "message"};
  for (const Enqueue* step : steps) {
    const Entry& entry = step->entry;
    const auto& [name, lane] = step->kinship;
    entries.add({entry.id.value(), sql::Bytes{entry.queue}, place++, (name ? *name : entry.id).value(),
                 (lane ? *lane : entry.id).value(), step->fingerprint.request.value(),
                 step->fingerprint.caller.value(), sql::in_milliseconds(step->pause),
                 sql::in_milliseconds(step->max_age), sql::in_milliseconds(step->ttl),
                 entry.repeatable ? 1 : 0, std::to_underlying(entry.executed), sql::Bytes{entry.reason},
                 entry.status, sql::Bytes{entry.key}, sql::Bytes{entry.summary}, sql::Bytes{step->peer}});
    messages.add({entry.id.value(), sql::Bytes{step->request}});
  }
  connection.run_batch(R"(
    INSERT INTO ballast_queue (id, queue, place, name, lane, request, caller, created, due, gives_up, max_age, ttl,
                               repeatable, executed, reason, status, sent_key, summary, peer)
    SELECT batch.id, batch.queue, batch.place, batch.name, batch.lane, batch.request, batch.caller, {now},
           {now} + batch.pause, {now} + batch.max_age, batch.max_age, batch.ttl, batch.repeatable,
           batch.executed, batch.reason, batch.status, batch.key, batch.summary, batch.peer {from batch})",
                       entries);
  connection.run_batch(
      "INSERT INTO ballast_queued_messages (id, message) SELECT batch.id, batch.message {from batch}",
      messages);
}

void add_to_queue(sql::Connection& connection, std::string_view queue, const std::vector<Enqueue*>& steps) {
  const std::int64_t place = reserve_places(connection, queue, std::ssize(steps));
  const std::int64_t length =
      connection
          .run("SELECT count(*) FROM ballast_queue WHERE queue = $1 AND expires IS NULL",
               {sql::Bytes{queue}})[0]
          .integer(0);
  std::map<Digest, Namesake> namesakes = namesakes_of(connection, steps);
  std::vector<const Enqueue*> added;
  for (Enqueue* step : steps) {
    const Digest name = step->kinship.name.value_or(step->entry.id);
    if (const auto first = namesakes.find(name); first != namesakes.end()) {
      step->result = judge_repeat(first->second, step->fingerprint);
    } else if (length + std::ssize(added) >= step->room) {
      step->result = {.verdict = Enqueue::Verdict::full};
    } else {
      step->result = {.verdict = Enqueue::Verdict::added, .entry = step->entry};
      namesakes[name] = {.entry = step->entry, .fingerprint = step->fingerprint};
      added.push_back(step);
    }
  }
  insert_entries(connection, added, place);
}

}  // namespace

void FindKin::run(sql::Connection& connection, std::span<FindKin* const> steps) {
  static const std::string busy_lanes =
      "SELECT batch.kin {from batch} WHERE EXISTS (SELECT 1 FROM ballast_queue AS entry"
      " WHERE entry.lane = batch.kin AND " +
      entry_is_pending() + ")";
  std::set<std::optional<Digest>> present;
  const auto note = [&](const sql::Rows& rows) {
    for (const sql::Row& row : rows) present.emplace(Digest::from_bytes(row.text(0)));
  };
  note(connection.run_batch("SELECT name FROM ballast_queue {and batch} WHERE name = batch.kin",
                            batch_of(steps, &Kinship::name)));
  note(connection.run_batch(busy_lanes, batch_of(steps, &Kinship::lane)));
  for (FindKin* step : steps) {
    step->result = present.contains(step->kinship.lane) ? Kin::earlier_write : Kin::none;
    if (present.contains(step->kinship.name)) step->result = Kin::copy;
  }
}

void Enqueue::run(sql::Connection& connection, std::span<Enqueue* const> steps) {
  std::map<std::string_view, std::vector<Enqueue*>> by_queue;  // in one order for every process
  for (Enqueue* step : steps) by_queue[step->entry.queue].push_back(step);
  for (const auto& [queue, its_steps] : by_queue) add_to_queue(connection, queue, its_steps);
}

}  // namespace ballast::durable

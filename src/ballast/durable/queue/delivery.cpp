#include "ballast/durable/queue/delivery.hpp"

#include "ballast/durable/queue/states.hpp"

namespace ballast::durable {
namespace {

std::optional<Digest> next_in_lane(sql::Connection& connection, const Digest& id) {
  static const std::string statement =
      "SELECT id FROM ballast_queue AS entry WHERE lane = (SELECT lane FROM ballast_queue WHERE id = $1)"
      " AND place > (SELECT place FROM ballast_queue WHERE id = $1) AND " +
      entry_is_pending() + " ORDER BY place LIMIT 1";
  const sql::Rows rows = connection.run(statement, {id.value()});
  return rows.empty() ? std::nullopt : std::optional{Digest::from_bytes(rows[0].text(0))};
}

/// To throw would fail all the work that shares the transaction, each time that the entry is due.
Message stored_request(sql::Connection& connection, sql::Bytes id) {
  const sql::Rows rows = connection.run("SELECT message FROM ballast_queued_messages WHERE id = $1", {id});
  try {
    return rows.empty() ? Message{} : Message::decode(rows[0].text(0));
  } catch (const sql::Error&) {
    return {};
  }
}

void note_delivered(sql::Connection& connection, const SettleEntry& step) {
  const sql::Rows rows = connection.run(
      "UPDATE ballast_queue SET expires = {now} + ttl, owner = 0, executed = 1, status = $2, reason = $3,"
      " peer = $3 WHERE id = $1 AND expires IS NULL RETURNING expires",
      {step.id.value(), step.settlement.status, sql::Bytes{""}});
  if (rows.empty()) return;
  connection.run("UPDATE ballast_queued_messages SET message = $2, expires = $3 WHERE id = $1",
                 {step.id.value(), sql::Bytes{step.settlement.reply}, rows[0].integer(0)});
}

void note_failed(sql::Connection& connection, const SettleEntry& step) {
  const Settlement& how = step.settlement;
  const bool yields = how.gives_way && step.result;
  connection.run(
      "UPDATE ballast_queue SET owner = 0, run = 0, due = {now} + $3, abandoned = $4,"
      " executed = {greatest}(executed, $5), reason = $6, status = $7 WHERE id = $1 AND run = $2 AND expires "
      "IS NULL",
      {step.id.value(), step.number, sql::in_milliseconds(how.pause),
       yields || how.state == EntryState::undeliverable ? 1 : 0, std::to_underlying(how.executed),
       sql::Bytes{yields ? gave_way : how.reason}, how.status});
}

}  // namespace

std::vector<Digest> due_entries(sql::Connection& connection, std::string_view queue, std::size_t limit) {
  static const std::string statement = "SELECT id FROM ballast_queue AS entry WHERE queue = $1 AND " +
                                       entry_is_due() + " ORDER BY due, place LIMIT $2";
  std::vector<Digest> ids;
  for (const sql::Row& row : connection.run(statement, {sql::Bytes{queue}, static_cast<std::int64_t>(limit)}))
    ids.push_back(Digest::from_bytes(row.text(0)));
  return ids;
}

void TakeEntry::run(sql::Connection& connection, std::span<TakeEntry* const> steps) {
  static const std::string is_due =
      "SELECT 1 FROM ballast_queue AS entry WHERE id = $1 AND " + entry_is_due();
  for (TakeEntry* step : steps) {
    step->result.reset();
    const sql::Bytes id = step->id.value();
    // A lock on a row that another process is about to settle could deadlock, so only a due one is locked. It
    // is then judged again, since the statement that locks it can see a new owner in the row but not its
    // presence.
    if (connection.run(is_due + " {skip locked}", {id}).empty() || connection.run(is_due, {id}).empty())
      continue;
    // An owner that it still has is dead, and may have sent it.
    const sql::Row row =
        connection
            .run(
                "UPDATE ballast_queue SET executed = CASE WHEN owner = 0 THEN executed ELSE 1 END, owner = "
                "$2, run = $3,"
                " attempts = attempts + 1 WHERE id = $1 RETURNING sent_key, peer, attempts, repeatable, "
                "executed",
                {id, step->owner, step->number})
            .at(0);
    step->result = {.request = stored_request(connection, id),
                    .key = std::string{row.text(0)},
                    .peer = std::string{row.text(1)},
                    .attempts = row.integer(2),
                    .repeatable = row.integer(3) != 0,
                    .executed = row.integer(4) != 0 ? Executed::maybe : Executed::no};
  }
}

void SettleEntry::run(sql::Connection& connection, std::span<SettleEntry* const> steps) {
  for (SettleEntry* step : steps) {
    step->result = next_in_lane(connection, step->id);
    if (step->settlement.state == EntryState::delivered) {
      note_delivered(connection, *step);
    } else {
      if (step->settlement.forbids_repeating)
        connection.run("UPDATE ballast_queue SET repeatable = 0 WHERE id = $1", {step->id.value()});
      note_failed(connection, *step);
    }
  }
}

}  // namespace ballast::durable

#include "ballast/durable/queue/states.hpp"

#include "ballast/sql/wording.hpp"

namespace ballast::durable {
namespace {

/// Gives the number of an `EntryState`.
constexpr std::string_view entry_state = R"((CASE
  WHEN entry.expires IS NOT NULL THEN 3
  WHEN entry.abandoned = 1 THEN 2
  WHEN entry.owner <> 0 AND EXISTS (
    SELECT 1 FROM ballast_owners WHERE ballast_owners.id = entry.owner AND ballast_owners.until > {now}) THEN 1
  WHEN entry.owner <> 0 AND entry.repeatable = 0 THEN 2
  WHEN entry.gives_up <= {now} THEN 2
  ELSE 0 END))";

/// Beginning with what the indexes are restricted to.
std::string undelivered_with_state(const std::string& comparison) {
  return "entry.expires IS NULL AND " + std::string{entry_state} + comparison;
}

}  // namespace

std::string entry_is(EntryState state) {
  if (state == EntryState::delivered) return "entry.expires IS NOT NULL";
  return undelivered_with_state(" = " + std::to_string(std::to_underlying(state)));
}

std::string entry_is_pending() { return undelivered_with_state(" < 2"); }

std::string entry_is_due() {
  return "entry.due <= {now} AND " + entry_is(EntryState::waiting) +
         " AND NOT EXISTS (SELECT 1 FROM ballast_queue AS earlier"
         " WHERE earlier.lane = entry.lane AND earlier.place < entry.place AND " +
         sql::reworded(entry_is_pending(), {{"entry.", "earlier."}}) + ")";
}

std::string entry_columns() {
  return "entry.id, queue, sent_key, summary, " + std::string{entry_state} +
         ", reason, status, attempts, executed, repeatable, entry.lane <> entry.id, created, owner <> 0, "
         "abandoned";
}

Entry entry_in(const sql::Row& row) {
  const bool was_taken = row.integer(12) != 0;
  Entry entry{.id = Digest::from_bytes(row.text(0)),
              .queue = std::string{row.text(1)},
              .key = std::string{row.text(2)},
              .summary = std::string{row.text(3)},
              .state = static_cast<EntryState>(row.integer(4)),
              .reason = std::string{row.text(5)},
              .status = static_cast<unsigned>(row.integer(6)),
              .attempts = row.integer(7),
              .executed = was_taken || row.integer(8) != 0 ? Executed::maybe : Executed::no,
              .repeatable = row.integer(9) != 0,
              .ordered = row.integer(10) != 0,
              .created = row.integer(11)};
  if (entry.state == EntryState::undeliverable && row.integer(13) == 0)
    entry.reason = was_taken && !entry.repeatable ? outcome_unknown : too_old;
  return entry;
}

}  // namespace ballast::durable

#include "ballast/durable/keys/steps.hpp"

#include <algorithm>
#include <string>

// `expires + 0` keeps the planner from finding one key through the index of all that are unsettled.

namespace ballast::durable {
namespace {

/// A larger reply is kept in a table of its own, so that the pages which every request reads stay dense.
constexpr std::size_t largest_inline_reply = 1024;
/// How long after its run limit an owner has to store its result.
constexpr Duration storing_grace = std::chrono::seconds{10};

struct StoredKey {
  Digest id;
  Fingerprint fingerprint;
  std::int64_t run;
  bool settled;
  bool running;
  std::string reply;
};

std::vector<StoredKey> read_keys(sql::Connection& connection, const auto& steps) {
  static const std::string statement =
      "SELECT ballast_keys.id, request, caller, run, expires > 0, expires = 0 AND " +
      std::string{key_is_running} +
      ", reply"
      " FROM ballast_keys {and batch} WHERE ballast_keys.id = batch.id";
  std::vector<Digest> ids;
  ids.reserve(steps.size());
  for (const auto* step : steps) ids.push_back(step->key->use.id);
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  sql::Batch batch{"id"};
  for (const Digest& id : ids) batch.add({id.value()});

  std::vector<StoredKey> keys;
  for (const sql::Row& row : connection.run_batch(statement, batch)) {
    keys.push_back({.id = Digest::from_bytes(row.text(0)),
                    .fingerprint = {.request = Digest::from_bytes(row.text(1)),
                                    .caller = Digest::from_bytes(row.text(2))},
                    .run = row.integer(3),
                    .settled = row.integer(4) != 0,
                    .running = row.integer(5) != 0,
                    .reply = std::string{row.text(6)}});
  }
  return keys;
}

StoredKey* row_of(std::vector<StoredKey>& keys, const KeyRun& run) {
  const auto found = std::ranges::find(keys, run.use.id, &StoredKey::id);
  return found == keys.end() ? nullptr : &*found;
}

/// Reads replies for one group of steps, but no more of them than it should hold at once.
class Replays {
 public:
  explicit Replays(sql::Connection& connection) : connection_{connection} {}

  Finding judge(const StoredKey* stored, const Fingerprint& asked) {
    if (stored == nullptr) return {};
    if (const std::optional<Verdict> difference = difference_of(stored->fingerprint, asked))
      return {.verdict = *difference};
    if (!stored->settled) return {.verdict = stored->running ? Verdict::in_progress : Verdict::unknown};
    if (!stored->reply.empty()) return replay_of(stored->reply);
    if (room_ == 0) return {.verdict = Verdict::in_progress};  // its caller will ask again
    const sql::Rows large =
        connection_.run("SELECT reply FROM ballast_large_replies WHERE id = $1", {stored->id.value()});
    if (large.empty()) return {};  // it has just expired
    room_ -= std::min(room_, large[0].text(0).size());
    return replay_of(large[0].text(0));
  }

 private:
  /// A damaged reply must neither fail the other steps nor let its request run again.
  static Finding replay_of(std::string_view stored) {
    try {
      return {.verdict = Verdict::replay, .reply = Message::decode(stored)};
    } catch (const sql::Error&) {
      return {.verdict = Verdict::replay, .reply = {.body_lost = true}};
    }
  }

  sql::Connection& connection_;
  std::size_t room_ = std::size_t{32} << 20U;
};

std::int64_t time_allowed(const KeyRun& run) {
  return sql::in_milliseconds(run.use.rules.run_limit) + sql::in_milliseconds(storing_grace);
}

/// The steps whose runs are not among those that were written.
template <class S>
std::vector<S*> missing_from(const sql::Numbers& written, std::vector<S*> steps) {
  if (written.size() == steps.size()) return {};
  std::erase_if(
      steps, [&](const S* step) { return std::ranges::find(written, step->key->number) != written.end(); });
  return steps;
}

/// Returns the steps whose keys were there already.
template <class S>
std::vector<S*> insert_keys(sql::Connection& connection, std::vector<S*> steps) {
  // Two processes that insert the same keys in different orders would deadlock.
  std::ranges::stable_sort(steps, {}, [](const S* step) { return step->key->use.id; });
  sql::Batch batch{"id",  "request", "caller",  "owner", "run",  "span",
                   "ttl", "archive", "service", "scope", "name", "summary"};
  for (const S* step : steps) {
    const KeyRun& run = *step->key;
    const auto& [name, fingerprint, summary, rules, id] = run.use;
    batch.add({id.value(), fingerprint.request.value(), fingerprint.caller.value(), run.owner, run.number,
               time_allowed(run), sql::in_milliseconds(rules.ttl), sql::in_milliseconds(rules.archive),
               sql::Bytes{name.service}, sql::Bytes{name.scope}, sql::Bytes{name.key}, sql::Bytes{summary}});
  }
  constexpr std::string_view insert = R"(
    INSERT {or fail} INTO ballast_keys
      (id, request, caller, owner, run, created, until, ttl, archive, service, scope, name, summary)
    SELECT batch.id, batch.request, batch.caller, batch.owner, batch.run, {now}, {now} + batch.span,
           batch.ttl, batch.archive, batch.service, batch.scope, batch.name, batch.summary
    {from batch} WHERE true ON CONFLICT (id) DO NOTHING)";
  return missing_from(connection.write_batch(insert, batch, "ballast_keys.run"), steps);
}

/// It loses to a result that arrives meanwhile, and to another rerun.
Finding take_over(sql::Connection& connection, const KeyRun& run, StoredKey& stored) {
  const sql::Rows taken = connection.run(
      "UPDATE ballast_keys SET owner = $3, run = $4, until = {now} + $5, reruns = reruns + 1"
      " WHERE id = $1 AND run = $2 AND expires = 0 RETURNING run",
      {stored.id.value(), stored.run, run.owner, run.number, time_allowed(run)});
  stored.running = true;
  return {.verdict = taken.empty() ? Verdict::in_progress : Verdict::claimed, .is_rerun = !taken.empty()};
}

/// Returns the steps whose keys were settled already, or are gone.
std::vector<CompleteKey*> store_replies(sql::Connection& connection, const std::vector<CompleteKey*>& steps) {
  const auto is_large = [](const CompleteKey* step) { return step->reply.size() > largest_inline_reply; };
  sql::Batch batch{"id", "request", "caller", "run", "status", "reply"};
  for (const CompleteKey* step : steps) {
    const KeyUse& use = step->key->use;
    batch.add({use.id.value(), use.fingerprint.request.value(), use.fingerprint.caller.value(),
               step->key->number, step->status,
               sql::Bytes{is_large(step) ? std::string_view{} : step->reply}});
  }
  constexpr std::string_view update = R"(
    UPDATE ballast_keys SET expires = {now} + ttl, run = batch.run, status = batch.status, reply = batch.reply
    {from batch} WHERE ballast_keys.id = batch.id AND ballast_keys.request = batch.request
      AND ballast_keys.caller = batch.caller AND ballast_keys.expires + 0 = 0)";
  std::vector<CompleteKey*> missed =
      missing_from(connection.write_batch(update, batch, "ballast_keys.run"), steps);

  sql::Batch large{"id", "reply"};
  for (const CompleteKey* step : steps) {
    if (is_large(step) && std::ranges::find(missed, step) == missed.end())
      large.add({step->key->use.id.value(), sql::Bytes{step->reply}});
  }
  connection.run_batch(R"(
    INSERT INTO ballast_large_replies SELECT batch.id, batch.reply {from batch} WHERE true
    ON CONFLICT (id) DO UPDATE SET reply = excluded.reply)",
                       large);
  return missed;
}

}  // namespace

void ClaimKey::run(sql::Connection& connection, std::span<ClaimKey* const> steps) {
  Replays replays{connection};
  std::vector<ClaimKey*> undecided{steps.begin(), steps.end()};
  // The row that an insert lost to can be freed or swept before it is read.
  for (int round = 0; round < 3 && !undecided.empty(); ++round) {
    for (ClaimKey* step : undecided) step->result = {.verdict = Verdict::claimed};
    undecided = insert_keys(connection, std::move(undecided));
    std::vector<StoredKey> keys = read_keys(connection, undecided);
    for (ClaimKey* step : undecided) {
      StoredKey* const stored = row_of(keys, *step->key);
      step->result = replays.judge(stored, step->key->use.fingerprint);
      if (step->result.verdict == Verdict::unknown && step->key->use.rules.rerun)
        step->result = take_over(connection, *step->key, *stored);
    }
    std::erase_if(undecided, [](const ClaimKey* step) { return step->result.verdict != Verdict::absent; });
  }
  for (ClaimKey* step : undecided) step->result = {.verdict = Verdict::in_progress};
}

void FindKey::run(sql::Connection& connection, std::span<FindKey* const> steps) {
  std::vector<StoredKey> keys = read_keys(connection, steps);
  Replays replays{connection};
  for (FindKey* step : steps)
    step->result = replays.judge(row_of(keys, *step->key), step->key->use.fingerprint);
}

void CompleteKey::run(sql::Connection& connection, std::span<CompleteKey* const> steps) {
  for (CompleteKey* step : steps) step->result.reset();
  std::vector<CompleteKey*> missed = store_replies(connection, {steps.begin(), steps.end()});
  if (missed.empty()) return;
  // An operator may have freed a key whose owner was only paused. It did run, so it is put back.
  insert_keys(connection, missed);
  missed = store_replies(connection, missed);
  std::vector<StoredKey> keys = read_keys(connection, missed);
  for (CompleteKey* step : missed) {
    const StoredKey* stored = row_of(keys, *step->key);
    Finding finding = Replays{connection}.judge(stored, step->key->use.fingerprint);
    if (finding.verdict == Verdict::replay && finding.reply.encode() != step->reply)
      step->result = std::move(finding.reply);
  }
}

void GiveUpKey::run(sql::Connection& connection, std::span<GiveUpKey* const> steps) {
  // A claim whose commit is still under way cannot be seen, but inserting its key waits for it.
  std::vector<GiveUpKey*> unsent{steps.begin(), steps.end()};
  std::erase_if(unsent, [](const GiveUpKey* step) { return step->perhaps_executed; });
  insert_keys(connection, std::move(unsent));
  for (const GiveUpKey* step : steps) {
    const std::initializer_list<sql::Value> own{step->key->use.id.value(), step->key->number};
    const bool freed =
        !step->perhaps_executed && !connection
                                        .run(
                                            "DELETE FROM ballast_keys WHERE id = $1 AND run = $2 AND expires "
                                            "+ 0 = 0 AND reruns = 0 RETURNING run",
                                            own)
                                        .empty();
    if (!freed) connection.run("UPDATE ballast_keys SET until = 0 WHERE id = $1 AND run = $2", own);
  }
}

}  // namespace ballast::durable

// What each step does to a key, and what the sweeper does afterwards.

#include <array>
#include <future>

#include "ballast/durable/sweeper.hpp"
#include "steps.hpp"

namespace ballast::test {
namespace {

using durable::ClaimKey;
using durable::Digest;
using durable::Message;
using durable::SharedRun;
using durable::Verdict;

class KeySteps : public WithTables {
 protected:
  Verdict claim(const SharedRun& run) { return alone(ClaimKey{.key = run}).verdict; }
  durable::Finding find(const std::string& key) {
    return alone(durable::FindKey{.key = run_of(use_of(key))});
  }
  std::optional<Message> complete(const SharedRun& run, const Message& reply) {
    return alone(durable::CompleteKey{.key = run, .reply = reply.encode(), .status = reply.status});
  }
  void give_up(const SharedRun& run, bool perhaps_executed) {
    alone(durable::GiveUpKey{.key = run, .perhaps_executed = perhaps_executed});
  }
  void settle(const durable::KeyUse& use, const Message& reply) {
    const SharedRun run = run_of(use);
    ASSERT_EQ(claim(run), Verdict::claimed);
    ASSERT_FALSE(complete(run, reply));
  }
  bool sweep() {
    db.connection().begin(sql::Access::write);
    const bool more = durable::sweep(db.connection());
    db.connection().commit();
    return more;
  }
  void outlast_run_limit() { db.run("UPDATE ballast_keys SET until = {now} - 1"); }
  void outlast_ttl() { db.run("UPDATE ballast_keys SET expires = {now} - 1 WHERE expires > 0"); }

  const SharedRun first = run_of(use_of("k"));
  const SharedRun repeat = run_of(use_of("k"));
  const SharedRun rerun = run_of(use_of("k", {.rerun = true}));
  const Message paid{.line = "Created",
                     .status = 201,
                     .fields = {{"Set-Cookie", "a"}, {"Set-Cookie", ""}},
                     .body{"\0\xff", 2},
                     .trailers = {{"Sum", "1"}}};
  const Message large{.status = 200, .body = std::string(1U << 20U, 'x')};
};
ON_BOTH_STORES(KeySteps);

TEST_P(KeySteps, AKeyIsClaimedOnceAndThenReplayed) {
  EXPECT_EQ(find("k").verdict, Verdict::absent);
  EXPECT_EQ(claim(first), Verdict::claimed);
  EXPECT_EQ(claim(repeat), Verdict::in_progress);
  EXPECT_EQ(claim(rerun), Verdict::in_progress);
  EXPECT_FALSE(complete(first, paid));
  EXPECT_FALSE(complete(first, paid)) << "a step that is tried again must not lose to itself";
  EXPECT_EQ(claim(rerun), Verdict::replay);
  EXPECT_EQ(find("k").reply, paid);
}

TEST_P(KeySteps, RivalsInOneGroupHaveOneWinner) {
  const auto verdicts = [&](std::vector<ClaimKey> steps) {
    std::vector<Verdict> found;
    for (const durable::Finding& finding : together(std::move(steps))) found.push_back(finding.verdict);
    return found;
  };
  using enum Verdict;
  EXPECT_EQ(verdicts({{first}, {run_of(use_of("other"))}, {repeat}}),
            (std::vector{claimed, claimed, in_progress}));
  outlast_run_limit();
  EXPECT_EQ(verdicts({{rerun}, {run_of(rerun->use)}}), (std::vector{claimed, in_progress}));
}

TEST_P(KeySteps, AnotherRequestOrCallerGetsNothing) {
  settle(use_of("k"), paid);
  for (const auto& [fingerprint, verdict] :
       {std::pair{durable::Fingerprint{.request = Digest::random()}, Verdict::mismatch},
        std::pair{durable::Fingerprint{.caller = Digest::random()}, Verdict::other_caller}}) {
    const durable::Finding finding =
        alone(ClaimKey{.key = run_of({.name = first->use.name, .fingerprint = fingerprint})});
    EXPECT_EQ(finding.verdict, verdict);
    EXPECT_EQ(finding.reply, Message{});
  }
}

TEST_P(KeySteps, ServicesAndScopesHaveTheirOwnKeys) {
  using Parts = std::array<std::string, 3>;
  for (const auto& [service, scope, key] : std::vector<Parts>{
           {"a", "b", "c"}, {"ab", "", "c"}, {"a", "", "bc"}, {"a", "b", "C"}, {"a", "b", {"c\0\xff", 3}}})
    EXPECT_EQ(claim(run_of({.name = {.service = service, .scope = scope, .key = key}})), Verdict::claimed);
}

TEST_P(KeySteps, ADeadOwnersKeyIsUnknownAndNeverExpires) {
  claim(first);
  db.run("UPDATE ballast_owners SET until = {now} - 1");
  EXPECT_EQ(claim(repeat), Verdict::unknown);
  db.run("UPDATE ballast_keys SET created = 1, until = 1");
  sweep();
  EXPECT_EQ(db.count("ballast_owners"), 0);
  EXPECT_EQ(claim(repeat), Verdict::unknown);
}

TEST_P(KeySteps, ARunPastItsLimitIsUnknownUntilItCompletes) {
  claim(first);
  outlast_run_limit();
  EXPECT_EQ(claim(repeat), Verdict::unknown);
  complete(first, paid);
  EXPECT_EQ(find("k").reply, paid);
}

TEST_P(KeySteps, OnlyARunThatDidNothingFreesItsKey) {
  claim(first);
  give_up(repeat, false);
  EXPECT_EQ(find("k").verdict, Verdict::in_progress);
  give_up(first, false);
  EXPECT_EQ(claim(repeat), Verdict::claimed);
  give_up(repeat, true);
  EXPECT_EQ(find("k").verdict, Verdict::unknown);
}

TEST_P(KeySteps, ARerunThatDidNothingLeavesTheFirstRunUnknown) {
  claim(first);
  outlast_run_limit();
  EXPECT_TRUE(alone(ClaimKey{.key = rerun}).is_rerun);
  give_up(first, false);
  EXPECT_EQ(find("k").verdict, Verdict::in_progress);
  give_up(rerun, false);
  EXPECT_EQ(find("k").verdict, Verdict::unknown);
}

TEST_P(KeySteps, ALateCompletionStandsAgainstARerun) {
  claim(first);
  outlast_run_limit();
  ASSERT_EQ(claim(rerun), Verdict::claimed);
  EXPECT_FALSE(complete(first, paid));
  EXPECT_EQ(complete(rerun, large), paid);
  give_up(rerun, false);
  EXPECT_EQ(find("k").reply, paid);
  EXPECT_EQ(db.count("ballast_large_replies"), 0);
}

TEST_P(KeySteps, ARerunsResultStandsAgainstALateCompletion) {
  claim(first);
  outlast_run_limit();
  claim(rerun);
  EXPECT_FALSE(complete(rerun, large));
  EXPECT_TRUE(complete(first, paid) == large);
  EXPECT_TRUE(find("k").reply == large);
}

TEST_P(KeySteps, TwoCompletionsInOneGroupAgreeOnOneResult) {
  claim(first);
  outlast_run_limit();
  claim(rerun);
  const auto earlier = together<durable::CompleteKey>(
      {{.key = first, .reply = paid.encode()}, {.key = rerun, .reply = large.encode()}});
  const Message stored = find("k").reply;
  EXPECT_TRUE(earlier[0].value_or(paid) == stored);
  EXPECT_TRUE(earlier[1].value_or(large) == stored);
}

TEST_P(KeySteps, ACompletionPutsBackAKeyThatAnOperatorFreed) {
  claim(first);
  db.run("DELETE FROM ballast_keys");
  EXPECT_FALSE(complete(first, paid));
  EXPECT_EQ(find("k").reply, paid);
}

TEST_P(KeySteps, ALargeReplyIsKeptApartAndSweptWithItsKey) {
  settle(use_of("large"), large);
  settle(use_of("small"), paid);
  EXPECT_EQ(db.count("ballast_large_replies"), 1);
  EXPECT_LT(db.number("SELECT max(length(reply)) FROM ballast_keys"), 1024);
  EXPECT_TRUE(find("large").reply == large);
  outlast_ttl();
  sweep();
  EXPECT_EQ(db.count("ballast_large_replies"), 0);
}

TEST_P(KeySteps, AResultIsKeptForItsTtlFromItsCompletion) {
  const SharedRun run = run_of(use_of("k", {.ttl = 1h}));
  claim(run);
  db.run("UPDATE ballast_keys SET created = 1");
  complete(run, paid);
  EXPECT_LT(std::abs(db.number("SELECT expires - {now} FROM ballast_keys") - 3'600'000), 60'000);
  EXPECT_FALSE(sweep());
  EXPECT_EQ(find("k").verdict, Verdict::replay);
  outlast_ttl();
  sweep();
  EXPECT_EQ(claim(repeat), Verdict::claimed);
}

TEST_P(KeySteps, TheArchiveHasEachUseOfAKeyForItsOwnTime) {
  settle(use_of("forgotten"), paid);
  for (int use = 0; use < 2; ++use) {
    settle(use_of("k", {.archive = 1h}), paid);
    outlast_ttl();
    sweep();
  }
  EXPECT_EQ(db.count("ballast_keys"), 0);
  const sql::Rows rows = db.run("SELECT name, summary, status FROM ballast_archived_keys");
  ASSERT_EQ(rows.size(), 2);
  EXPECT_TRUE(rows[1].cells == (std::vector<sql::Row::Cell>{"k", "POST /pay", 201}));
  db.run("UPDATE ballast_archived_keys SET expires = {now} - 1");
  sweep();
  EXPECT_EQ(db.count("ballast_archived_keys"), 0);
}

TEST_P(KeySteps, ABacklogIsSweptInPiecesInTheBackground) {
  std::vector<durable::CompleteKey> keys;
  keys.reserve(700);
  for (int key = 0; key < 700; ++key)
    keys.push_back({.key = run_of(use_of(std::to_string(key))), .reply = paid.encode()});
  together(keys);
  outlast_ttl();
  EXPECT_TRUE(sweep());
  EXPECT_THAT(db.count("ballast_keys"), testing::AllOf(testing::Gt(256), testing::Lt(700)));

  durable::Store store{db.location, {.patience = patience}};
  durable::keep_swept(store, 5ms);
  EXPECT_TRUE(eventually([&] { return db.count("ballast_keys") == 0; }));
}

/// Only PostgreSQL lets two writers overlap.
class RacingKeySteps : public KeySteps {
 protected:
  /// What a claim finds that has had to wait for the transaction of `step`.
  durable::Finding claim_behind(durable::Step auto step, const SharedRun& run) {
    const auto ahead = db.connect();
    ahead->begin(sql::Access::write);
    run_step(*ahead, std::move(step));
    auto behind =
        std::async(std::launch::async, [&] { return run_step(*db.connect(), ClaimKey{.key = run}); });
    EXPECT_TRUE(db.has_waiter());
    ahead->commit();
    return behind.get();
  }
};
INSTANTIATE_TEST_SUITE_P(On, RacingKeySteps, testing::Values(Dialect::postgres), name_of_store);

TEST_P(RacingKeySteps, AClaimSeesTheRowThatItLostTo) {
  EXPECT_EQ(claim_behind(ClaimKey{.key = first}, repeat).verdict, Verdict::in_progress);
}

TEST_P(RacingKeySteps, ARerunLosesToACompletionThatIsBeingCommitted) {
  claim(first);
  outlast_run_limit();
  EXPECT_NE(claim_behind(durable::CompleteKey{.key = first, .reply = paid.encode()}, rerun).verdict,
            Verdict::claimed);
  EXPECT_EQ(find("k").reply, paid);
}

TEST_P(RacingKeySteps, AClaimTakesAKeyThatIsBeingFreed) {
  claim(first);
  EXPECT_EQ(claim_behind(durable::GiveUpKey{.key = first, .perhaps_executed = false}, repeat).verdict,
            Verdict::claimed);
}

}  // namespace
}  // namespace ballast::test

// The library's keys and tokens on a `Store`.

#include <atomic>
#include <future>
#include <latch>

#include "ballast/durable/keys/records.hpp"
#include "ballast/once.hpp"
#include "fixture.hpp"

namespace ballast::test {

/// Its codec refuses a negative amount, and reads none above 100.
struct Fussy {
  int amount;
};

}  // namespace ballast::test

template <>
struct ballast::Codec<ballast::test::Fussy> {
  static std::string encode(const test::Fussy& value) {
    if (value.amount < 0) throw std::range_error{"negative"};
    return std::to_string(value.amount);
  }
  static test::Fussy decode(std::string_view bytes) {
    if (Codec<int>::decode(bytes) > 100) throw std::range_error{"too much"};
    return {Codec<int>::decode(bytes)};
  }
};

namespace ballast::test {
namespace {

using Reply = std::expected<int, Outcome>;

class StoredKeys : public OnEachStore {
 protected:
  /// Gives the number of the run.
  Once<int> pay(const Keys& with, const Key& key = {.key = "k"}) {
    return with.once(store, key, {"card", 100}, [&] { return ++runs; });
  }
  Once<int> pay() { return pay(keys); }
  auto instead(auto&& callee) { return keys.once(store, "k", {"card", 100}, callee); }
  /// A call through a policy ends with this reply.
  Once<int> call_bank(Reply reply) {
    return instead([&] { return bank.call([&] { return reply; }); });
  }
  void break_store() { db.run("ALTER TABLE ballast_keys RENAME TO away"); }

  std::atomic<bool> has_failed{false};
  const Store store{db.location, {.timeout = patience, .on_change = [this](const auto& failure) {
                                    if (failure) has_failed = true;
                                  }}};
  const Keys keys{{.name = "pay", .max_result = 200}};
  const Keys waiting{{.name = "pay", .in_progress = InProgress::wait}};
  const Policy bank{{.name = "bank", .retry = {.attempts = 1}}};
  std::atomic<int> runs{0};
};
ON_BOTH_STORES(StoredKeys);

TEST_P(StoredKeys, ARepeatGetsTheFirstResultEvenFromAnotherStore) {
  const Once<int> first = pay();
  const Once<int> again = keys.once(Store{db.location, {.timeout = patience}}, std::string{"k"},
                                    {std::string{"card"}, 100L}, [] { return 0; });
  EXPECT_EQ(first.value(), 1);
  EXPECT_FALSE(first.replayed());
  EXPECT_EQ(again.value(), 1);
  EXPECT_TRUE(again.replayed());
}

TEST_P(StoredKeys, ACalleeMayReturnNothing) {
  EXPECT_TRUE(instead([&] { ++runs; }));
  EXPECT_TRUE(instead([&] { ++runs; }).replayed());
  EXPECT_EQ(runs, 1);
}

TEST_P(StoredKeys, AnotherRequestCallerOrBadKeyIsRefused) {
  ASSERT_TRUE(pay());
  EXPECT_EQ(keys.once(store, "k", {"card1", 0}, [] {}).error().message(),
            "pay: key-mismatch: the key was first used for another request");
  EXPECT_EQ(pay(keys, {.key = "k", .caller = "other"}).error().reason, OnceReason::key_other_caller);
  EXPECT_EQ(pay(keys, {.key = ""}).error().reason, OnceReason::bad_key);
  EXPECT_EQ(pay(keys, {.key = std::string(256, 'k')}).error().reason, OnceReason::bad_key);
  EXPECT_EQ(pay(keys, {.key = std::string(255, 'k')}).value(), 2);
  EXPECT_EQ(pay(keys, {.key = "k", .scope = "other"}).value(), 3);
  EXPECT_EQ(pay(Keys{{.name = "refund"}}).value(), 4);
}

TEST_P(StoredKeys, AnErrorIsKeptWithItsType) {
  enum class Decline : std::uint8_t { stolen, no_funds };
  for (const bool replayed : {false, true}) {
    const auto result = instead([&]() -> std::expected<int, Decline> {
      return std::unexpected{++runs == 1 ? Decline::no_funds : Decline::stolen};
    });
    EXPECT_EQ(result.replayed(), replayed);
    EXPECT_EQ(result.error().reason, OnceReason::failed);
    EXPECT_EQ(*result.error().cause.as<Decline>(), Decline::no_funds);
  }
}

TEST_P(StoredKeys, AResultThatCannotBeKeptReachesItsFirstCallerAndNeverRunsAgain) {
  const auto expect_lost = [&](std::string_view key, auto value) {
    const auto callee = [&] { return ++runs, value; };
    EXPECT_TRUE(keys.once(store, key, {1}, callee));
    EXPECT_EQ(keys.once(store, key, {1}, callee).error().reason, OnceReason::result_not_kept);
  };
  expect_lost("too large", std::string(201, 'x'));
  expect_lost("unwritable", Fussy{-1});
  expect_lost("unreadable", Fussy{101});
  EXPECT_EQ(runs, 3);
  ASSERT_TRUE(instead([] { return std::string(200, 'x'); }));
  EXPECT_EQ(instead([] { return std::string{}; }).value().size(), 200);
}

TEST_P(StoredKeys, AThrowLeavesTheOutcomeUnknownAndARerunHasTheSameStepKeys) {
  std::string step;
  EXPECT_THROW(std::ignore = instead([&](const ballast::Run& run) -> int {
                 step = run.step_key("bank", "charge");
                 throw std::range_error{"half way"};
               }),
               std::range_error);
  EXPECT_EQ(pay().error().reason, OnceReason::outcome_unknown);

  const Keys bold{{.name = "pay", .on_unknown = OnUnknown::rerun}};
  const auto repeats_step = [&](const ballast::Run& run) {
    EXPECT_NE(run.step_key("bank", "refund"), step);
    return run.is_rerun && run.step_key("bank", "charge") == step;
  };
  EXPECT_TRUE(bold.once(store, "k", {"card", 100}, repeats_step).value());
  EXPECT_NE(bold.once(store, {.key = "k", .scope = "other"}, {1},
                      [](const ballast::Run& run) { return run.step_key("bank", "charge"); })
                .value(),
            step);
}

TEST_P(StoredKeys, ARunThatDidNothingFreesItsKeyHoweverItEnds) {
  EXPECT_EQ(instead([](ballast::Run& run) { return run.did_nothing(), 7; }).value(), 7);
  EXPECT_THROW(std::ignore = instead([](ballast::Run& run) {
                 run.did_nothing();
                 throw std::range_error{"not signed in"};
               }),
               std::range_error);
  EXPECT_EQ(call_bank(std::unexpected{Outcome::never_sent()}).error().reason, OnceReason::not_executed);
  EXPECT_EQ(call_bank(5).value(), 5);
  EXPECT_EQ(pay().value(), 5);
}

TEST_P(StoredKeys, ACallThatGotNoAnswerIsUnknown) {
  const Once<int> first = call_bank(std::unexpected{Outcome::timed_out()});
  EXPECT_EQ(first.error().reason, OnceReason::outcome_unknown);
  EXPECT_EQ(first.error().cause.as<Error>()->reason, Reason::timeout);
  EXPECT_EQ(pay().error().reason, OnceReason::outcome_unknown);
}

TEST_P(StoredKeys, AnExceptionThatAPolicyCaughtIsUnknown) {
  std::ignore = instead([&] { return bank.call([]() -> int { throw std::range_error{"half way"}; }); });
  EXPECT_EQ(pay().error().reason, OnceReason::outcome_unknown);
}

TEST_P(StoredKeys, AnOperatorSettlesAnUnknownKeyWithAValueOrAnError) {
  const auto settled_as = [&](const std::string& key, const durable::Message& reply) {
    EXPECT_THROW(
        std::ignore = keys.once(store, key, {"card", 100}, [] { throw std::range_error{"half way"}; }),
        std::range_error);
    const auto unknown = durable::list_keys(db.connection(), {.state = durable::KeyState::unknown}, 1);
    EXPECT_TRUE(durable::settle_key(db.connection(), unknown.at(0), reply));
    return pay(keys, {.key = key});
  };
  EXPECT_EQ(settled_as("paid", {.status = 200, .body = "12"}).value(), 12);
  EXPECT_EQ(settled_as("declined", {.status = 402, .body = "no funds"}).error().message(),
            "pay: failed: no funds");
}

TEST_P(StoredKeys, AWaiterDoesNotRunUnguardedBesideTheRunThatItWaitsFor) {
  const Keys open{{.name = "pay",
                   .in_progress = InProgress::wait,
                   .on_store_failure = OnStoreFailure::open,
                   .record_unguarded = [](const Unguarded&) {}}};
  std::ignore = instead([&] {
    const Store other{db.location, {.timeout = patience}};
    auto waiter =
        std::async(std::launch::async, [&] { return open.once(other, "k", {"card", 100}, [&] { ++runs; }); });
    // Its first claim makes it an owner.
    ASSERT_TRUE(eventually([&] { return db.count("ballast_owners") == 2; }));
    break_store();
    EXPECT_EQ(waiter.get().error().reason, OnceReason::store_unavailable);
  });
  EXPECT_EQ(runs, 0);
}

TEST_P(StoredKeys, ACallThatWasTurnedDownIsKept) {
  const Once<int> first = call_bank(std::unexpected{Outcome::caller_fault()});
  const Once<int> again = call_bank(5);
  EXPECT_EQ(again.error().message(), first.error().message());
  EXPECT_EQ(again.error().cause.as<Error>()->reason, Reason::caller_fault);
}

TEST_P(StoredKeys, AFallbacksValueIsKept) {
  const auto down = [] { return Reply{std::unexpected{Outcome::never_sent()}}; };
  EXPECT_EQ(instead([&] { return bank.call(down, [] { return 9; }); }).value(), 9);
  EXPECT_EQ(pay().value(), 9);
}

TEST_P(StoredKeys, ARunInProgressIsRejectedOrWaitedForUntilTheDeadlineOrAStop) {
  const std::stop_source stop;
  stop.request_stop();
  std::future<Once<int>> patient;
  const Once<int> first = instead([&] {
    patient = std::async(std::launch::async, [&] { return pay(waiting); });
    EXPECT_EQ(pay().error().reason, OnceReason::key_in_progress);
    EXPECT_EQ(pay(waiting, {.key = "k", .stop = stop.get_token()}).error().reason,
              OnceReason::key_in_progress);
    EXPECT_EQ(pay(waiting, {.key = "k", .deadline = std::chrono::steady_clock::now() + 30ms}).error().reason,
              OnceReason::key_in_progress);
    return 7;
  });
  EXPECT_EQ(patient.get().value(), first.value());
  EXPECT_EQ(runs, 0);
}

TEST_P(StoredKeys, OfManyThreadsOneRunsAndAllGetItsResult) {
  std::latch start{16};
  std::vector<std::future<Once<int>>> callers(16);
  for (auto& caller : callers)
    caller = std::async(std::launch::async, [&] { return start.arrive_and_wait(), pay(waiting); });
  for (auto& caller : callers) EXPECT_EQ(caller.get().value(), 1);
}

TEST_P(StoredKeys, ARunThatLostToARerunGetsThatResult) {
  const Once<int> late = instead([&] {
    db.run("UPDATE ballast_keys SET until = {now} - 1");
    EXPECT_EQ(pay(Keys{{.name = "pay", .on_unknown = OnUnknown::rerun}}).value(), 1);
    return 7;
  });
  EXPECT_EQ(late.value(), 1);
  EXPECT_TRUE(late.replayed());
}

TEST_P(StoredKeys, WithoutItsStoreNothingRunsUnlessItIsRecordedFirst) {
  std::vector<std::string> recorded;
  const Keys open{{.name = "pay",
                   .on_store_failure = OnStoreFailure::open,
                   .record_unguarded = [&](const Unguarded& run) {
                     if (!recorded.empty()) throw std::length_error{"the log is full"};
                     EXPECT_EQ(runs, 0);
                     recorded.emplace_back(run.key.key);
                   }}};
  break_store();
  EXPECT_EQ(pay().error().reason, OnceReason::store_unavailable);
  const Once<int> result = pay(open);
  EXPECT_EQ(result.value(), 1);
  EXPECT_TRUE(result.unguarded());
  EXPECT_TRUE(has_failed);
  EXPECT_THAT(recorded, testing::ElementsAre("k"));
  EXPECT_THROW(std::ignore = pay(open), std::length_error);
  EXPECT_EQ(runs, 1);
}

TEST_P(StoredKeys, AResultIsNotSeenUntilItIsStored) {
  EXPECT_EQ(instead([&] { return break_store(), 7; }).error().reason, OnceReason::store_unavailable);
  db.run("ALTER TABLE away RENAME TO ballast_keys");
  ASSERT_TRUE(eventually([&] { return pay().has_value(); }));
  EXPECT_EQ(pay().value(), 7);
  EXPECT_FALSE(store.failure());
}

TEST_P(StoredKeys, OfManyThreadsOneSpendsAToken) {
  const Tokens forms{{.name = "order"}};
  const std::string token = forms.issue(store, "ann").value();
  EXPECT_EQ(forms.spend(store, token, "bob").error().reason, OnceReason::token_invalid);
  EXPECT_EQ(Tokens{{.name = "refund"}}.spend(store, token, "ann").error().reason, OnceReason::token_invalid);
  std::vector<std::future<bool>> clicks(8);
  for (auto& click : clicks)
    click = std::async(std::launch::async, [&] { return forms.spend(store, token, "ann").has_value(); });
  EXPECT_EQ(std::ranges::count_if(clicks, &std::future<bool>::get), 1);
  EXPECT_EQ(forms.spend(store, token, "ann").error().message(), "order: token-used");
}

TEST(KeySettings, ThoseThatCannotWorkAreRefused) {
  for (const ballast::KeySettings& settings :
       std::vector<ballast::KeySettings>{{},
                                         {.name = "pay", .ttl = 0s},
                                         {.name = "pay", .archive = -1s},
                                         {.name = "pay", .max_result = SIZE_MAX},
                                         {.name = "pay", .run_limit = 0s},
                                         {.name = "pay", .on_store_failure = OnStoreFailure::open},
                                         {.name = "pay", .record_unguarded = [](const Unguarded&) {}}})
    EXPECT_THROW(Keys{settings}, std::invalid_argument);
  EXPECT_THROW(Tokens({.name = "order", .ttl = 0s}), std::invalid_argument);
}

TEST(Codecs, NumbersComeBackExactlyOrNotAtAll) {
  EXPECT_EQ(Codec<double>::decode(Codec<double>::encode(0.1 + 0.2)), 0.1 + 0.2);
  EXPECT_EQ(Codec<std::int64_t>::decode(Codec<std::int64_t>::encode(INT64_MIN)), INT64_MIN);
  for (const char* text : {"", "12x", "99999999999"})
    EXPECT_THROW(Codec<int>::decode(text), std::invalid_argument);
}

}  // namespace
}  // namespace ballast::test

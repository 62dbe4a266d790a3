#include <memory>
#include <stdexcept>
#include <vector>

#include <pthread.h>

#include "support.hpp"

namespace ballast {
namespace {

using Blocking = InVirtualTime;

TEST_F(Blocking, ReturnsValuesOfEveryShape) {
  const Policy policy = make();
  EXPECT_EQ(*policy.call([] { return 7; }), 7);
  EXPECT_EQ(**policy.call([] { return std::make_unique<int>(8); }), 8);
  EXPECT_TRUE(policy.call([] {}));
  EXPECT_TRUE(policy.call([] { return std::expected<void, int>{}; }));
  EXPECT_EQ(*policy.call([&] { return make().call([] { return 9; }); }), 9);
  const std::expected<bool, Error> converted = policy.call([] { return false; });
  EXPECT_FALSE(*converted);
  EXPECT_EQ(policy.metrics().counts.ended(Reason::ok), 6);
}

TEST_F(Blocking, RetriesOnlyWhatIsSafeAndBacksOffInVirtualTime) {
  const Policy policy = make({.retry = {.backoff = 100ms, .jitter = Jitter::none}});
  EXPECT_EQ(policy.call(flaky).attempts(), 1);
  EXPECT_EQ(policy.call(idempotent, flaky).attempts(), 3);
  EXPECT_EQ(elapsed(), 300ms);
  const auto unsent = policy.call([]() -> Answer { return std::unexpected{Outcome::never_sent()}; });
  EXPECT_EQ(unsent.error().attempts, 3);
  EXPECT_EQ(unsent.error().executed, Executed::no);
}

TEST_F(Blocking, TellsTheCalleeAboutItsAttempt) {
  const Policy policy = make({.endpoints = {"a", "b"}, .timeout = 9s, .retry = {.attempt_timeout = 2s}});
  std::vector<std::string_view> names;
  const auto result = policy.call(read_only, [&](const Attempt& attempt) -> Answer {
    EXPECT_EQ(attempt.time_left(), 2s);
    EXPECT_EQ(attempt.connect_deadline, clock.now() + 1s);
    EXPECT_EQ(attempt.endpoint.name, policy.settings().endpoints.at(attempt.endpoint.index));
    names.push_back(attempt.endpoint.name);
    return attempt.number == 1 ? flaky() : 1;
  });
  EXPECT_TRUE(result);
  EXPECT_THAT(names, testing::UnorderedElementsAre("a", "b"));
}

TEST_F(Blocking, AvoidsAnEndpointThatTheProgramsOwnChecksFindDown) {
  std::vector<std::string> news;
  const Listener note = [&](const Event& event) {
    if (event.kind == Event::Kind::endpoint_down) news.push_back("down " + std::string{event.endpoint});
    if (event.kind == Event::Kind::endpoint_up) news.push_back("up " + std::string{event.endpoint});
  };
  const Policy policy{{.endpoints = {"a", "b"}}, {.listeners = {note}, .clock = clock}};
  for (const bool passed : {true, false, false}) policy.report_check("a", passed, {.failures = 2});
  for (int i = 0; i < 20; ++i)
    EXPECT_EQ(*policy.call([](const Attempt& attempt) { return attempt.endpoint.name; }), "b");
  policy.report_check("a", true, {.successes = 1});
  EXPECT_THAT(news, testing::ElementsAre("down a", "up a"));
  EXPECT_THROW(policy.report_check("c", true), std::invalid_argument);
}

TEST_F(Blocking, ALateSuccessIsReturnedAndALateErrorIsATimeout) {
  const Policy policy = make({.timeout = 1s});
  const auto late = [&](Answer answer) {
    return policy.call([&] {
      clock.advance(2s);
      return answer;
    });
  };
  EXPECT_EQ(*late(5), 5);
  EXPECT_EQ(late(flaky()).error().reason, Reason::timeout);
}

TEST_F(Blocking, TheStopTokenFiresAtTheCallersDeadline) {
  EXPECT_TRUE(make().call({.deadline = start + 1s}, [&](const Attempt& attempt) {
    const std::stop_token stop = attempt.stop_token();
    clock.advance(999ms);
    EXPECT_FALSE(stop.stop_requested());
    clock.advance(1ms);
    EXPECT_TRUE(stop.stop_requested());
  }));
}

TEST_F(Blocking, ACallerWhoLeavesStopsTheCalleeAndIsNotHeldAgainstIt) {
  const Policy policy = make();
  std::stop_source caller;
  const auto callee = [&](const Attempt& attempt) {
    const std::stop_token stop = attempt.stop_token();
    caller.request_stop();
    EXPECT_TRUE(stop.stop_requested());
    return flaky();
  };
  const Terms terms{.safety = read_only, .stop = caller.get_token()};
  EXPECT_EQ(policy.call(terms, callee, [] { return 0; }).error().reason, Reason::cancelled);
  EXPECT_EQ(policy.metrics().breaker->results.failed, 0);
  EXPECT_EQ(policy.call(terms, callee).attempts(), 0);
}

TEST_F(Blocking, LeavesNoTimerOrCallbackBehind) {
  const Policy policy = make();
  std::stop_source caller;
  std::vector<std::stop_token> tokens(1000);
  for (std::stop_token& token : tokens) {
    token = *policy.call({.stop = caller.get_token()}, &Attempt::stop_token);
  }
  EXPECT_EQ(clock.pending(), 0);
  caller.request_stop();
  EXPECT_TRUE(std::ranges::none_of(tokens, &std::stop_token::stop_possible));
}

TEST_F(Blocking, TheFallbackHoldsNoPermitAndSaysWhyItRan) {
  const Policy policy = make();
  const auto result = policy.call(read_only, flaky, [&](const Error& error) {
    EXPECT_EQ(permits_in_use(policy), 0);
    return static_cast<int>(error.attempts);
  });
  EXPECT_EQ(*result, 3);
  EXPECT_TRUE(result.from_fallback());
  EXPECT_EQ(result.reason(), Reason::failed);
  EXPECT_EQ(policy.metrics().counts.fallbacks, 1);
}

TEST_F(Blocking, AWriteFallsBackOnlyIfItWasNotExecuted) {
  const Policy policy = make();
  const auto queue = [] { return 1; };
  EXPECT_FALSE(policy.call(flaky, queue));
  policy.force_breaker(Force::open);
  const auto result = policy.call(flaky, queue);
  EXPECT_TRUE(result.from_fallback());
  EXPECT_EQ(result.reason(), Reason::breaker_open);
}

TEST_F(Blocking, AFallbackThatFailsLeavesTheFirstError) {
  const Policy policy = make({.name = "stock"});
  const auto result = policy.call(read_only, flaky, []() -> int { throw std::runtime_error{"no copy"}; });
  EXPECT_EQ(result.error().message(),
            "stock: failed after 3 attempts, perhaps executed; the fallback failed too: no copy");
  EXPECT_EQ(policy.metrics().counts.fallbacks, 0);
}

TEST_F(Blocking, RefusalsSayWhenToComeBackAndQueuesPassInVirtualTime) {
  const Policy policy =
      make({.rate_limit = {.rate = per_second(2)}, .bulkhead = {.limit = 1, .max_wait = 100ms}});
  EXPECT_EQ(policy.call([&] { return policy.call([] {}).reason(); }).value(), Reason::bulkhead_full);
  EXPECT_EQ(elapsed(), 100ms);
  const Error error = policy.call([] {}).error();
  EXPECT_EQ(error.reason, Reason::rate_limited);
  EXPECT_EQ(error.retry_after, 400ms);
}

TEST_F(Blocking, ASeedRepeatsTheJitterAndEveryListenerHearsOfIt) {
  const auto backoffs = [&](std::uint64_t seed) {
    std::vector<Duration> times;
    const Listener note = [&](const Event& event) {
      if (event.kind == Event::Kind::retry_scheduled) times.push_back(event.time);
    };
    EXPECT_FALSE(
        Policy({}, {.listeners = {note, note}, .clock = clock, .seed = seed}).call(read_only, flaky));
    return times;
  };
  EXPECT_EQ(backoffs(1).size(), 4);
  EXPECT_EQ(backoffs(1), backoffs(1));
  EXPECT_NE(backoffs(1), backoffs(2));
}

TEST(BlockingThreads, QueueForOnePermit) {
  const Policy policy{{.bulkhead = {.limit = 1, .max_wait = 1h}, .timeout = 2h}};
  int unguarded = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread{[&] {
      for (int i = 0; i < 500; ++i) EXPECT_TRUE(policy.call([&] { ++unguarded; }));
    }};
  }
  threads.clear();
  EXPECT_EQ(unguarded, 2000);
}

TEST(BlockingThreads, AStopEndsTheBackoff) {
  const Policy policy{{.timeout = 9h, .retry = {.backoff = 1h, .max_backoff = 1h, .jitter = Jitter::none}}};
  const std::jthread caller{[&](const std::stop_token& stop) {
    EXPECT_EQ(policy.call({.safety = read_only, .stop = stop}, flaky).reason(), Reason::cancelled);
  }};
  await([&] { return permits_in_use(policy) == 1; });
}

TEST(BlockingThreads, ForcedUnwindingPassesThroughAndFreesThePermit) {
  const Policy policy{{}};
  bool returned = false;
  std::thread{[&] {
    static_cast<void>(policy.call([] { pthread_exit(nullptr); }));
    returned = true;
  }}.join();
  EXPECT_FALSE(returned);
  EXPECT_EQ(permits_in_use(policy), 0);
}

using Limits = InVirtualTime;

TEST_F(Limits, AreKeptForEachTenant) {
  const Policy policy = make({.rate_limit = {.rate = per_second(1), .per = "tenant"}});
  EXPECT_TRUE(policy.call({.tenant = "one"}, [] {}));
  EXPECT_EQ(policy.call({.tenant = std::string{"one"}}, [] {}).reason(), Reason::rate_limited);
  EXPECT_TRUE(policy.call({.tenant = "two"}, [] {}));
}

using Switches = InVirtualTime;

TEST_F(Switches, ForceTheFallbackOnOrOffForAWhile) {
  const Policy policy = make();
  const auto live = [] { return 1; };
  const auto cached = [] { return 2; };
  policy.force_fallback(FallbackForce::active, 1min);
  EXPECT_EQ(policy.call(live, cached).reason(), Reason::fallback_forced);
  EXPECT_EQ(policy.call(live).value(), 1);
  clock.advance(1min);
  EXPECT_EQ(policy.metrics().fallback.active_for, 1min);
  EXPECT_EQ(policy.call(live, cached).value(), 1);

  policy.force_fallback(FallbackForce::disabled);
  EXPECT_FALSE(policy.call(read_only, flaky, cached));
  policy.force_fallback(FallbackForce::none);
  EXPECT_EQ(policy.call(read_only, flaky, cached).value(), 2);
}

}  // namespace
}  // namespace ballast

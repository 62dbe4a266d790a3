#include <future>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "support.hpp"

namespace ballast {
namespace {

using detail::Owning;
using detail::Stateless;

constexpr auto capturing = [number = 1] { return number; };
static_assert(Stateless<decltype([] {})> && Stateless<Answer (*)()> && !Stateless<decltype(capturing)>);
static_assert(Owning<int> && Owning<std::string> && Owning<std::shared_ptr<int>> &&
              Owning<std::unique_ptr<int>> && Owning<std::map<int, std::string>>);
static_assert(!Owning<const char*> && !Owning<std::string_view> && !Owning<std::span<int>> &&
              !Owning<std::reference_wrapper<int>> && !Owning<std::string::iterator> &&
              !Owning<std::vector<std::string_view>> && !Owning<std::tuple<int&>> &&
              !Owning<decltype(capturing)>);

class Pool : public InVirtualTime {
 protected:
  /// A callee that ignores its deadline, until the test lets it go.
  auto stuck(const ThreadPool& on) const {
    const auto hang = [](const Attempt& attempt, const ManualClock& time,
                         const std::shared_future<void>& gate) {
      if (attempt.number > 1) return 2;
      time.advance(attempt.time_left());
      gate.wait();
      return 1;
    };
    return on.isolate(hang, clock, released);
  }

  std::promise<void> release;
  std::shared_future<void> released = release.get_future();
  ThreadPool pool{1};
};

TEST_F(Pool, RetriesOnOneThreadWithTheSameArguments) {
  const Policy policy = make();
  const auto callee = [](const Attempt& attempt, const std::unique_ptr<int>& number) {
    if (attempt.number < 3) throw std::system_error{std::make_error_code(std::errc::connection_refused)};
    return std::make_unique<int>(*number);
  };
  for (int i = 0; i < 100; ++i) {
    EXPECT_EQ(*policy.call(pool.isolate(callee, std::make_unique<int>(i))).value(), i);
    EXPECT_EQ(permits_in_use(policy), 0);
  }
}

TEST_F(Pool, ReturnsOnTimeAndKeepsThePermitUntilTheWorkEnds) {
  const Policy policy = make({.timeout = 1s});
  const Error error = policy.call(stuck(pool)).error();
  EXPECT_EQ(error.reason, Reason::timeout);
  EXPECT_EQ(error.executed, Executed::maybe);
  EXPECT_EQ(permits_in_use(policy), 1);

  const Error refusal = policy.call(pool.isolate([] {})).error();
  EXPECT_EQ(refusal.reason, Reason::bulkhead_full);
  EXPECT_EQ(refusal.executed, Executed::no);

  release.set_value();
  await([&] { return pool.busy() == 0; });
  EXPECT_EQ(permits_in_use(policy), 0);
}

TEST_F(Pool, ARetryOvertakesAStuckAttemptThatOutlivesPoolAndPolicy) {
  const Policy parent = make({.retry = {.attempt_timeout = 1s}});
  {
    const ThreadPool two{2};
    EXPECT_EQ(parent.route(parent.settings()).call(read_only, stuck(two)).value(), 2);
  }
  EXPECT_EQ(permits_in_use(parent), 1);
  release.set_value();
  await([&] { return permits_in_use(parent) == 0; });
}

TEST_F(Pool, ACallerWhoLeavesStopsTheCallee) {
  const std::stop_source caller;
  const auto callee = [](const Attempt& attempt, const std::stop_source& source) {
    std::stop_source{source}.request_stop();
    await([&] { return attempt.stop_token().stop_requested(); });
  };
  EXPECT_EQ(make().call({.stop = caller.get_token()}, pool.isolate(callee, caller)).reason(),
            Reason::cancelled);
  await([&] { return pool.busy() == 0; });
}

TEST_F(Pool, FallsBackWithThePermitFree) {
  const Policy policy = make();
  const auto result =
      policy.call(read_only, pool.isolate(flaky), [&] { return static_cast<int>(permits_in_use(policy)); });
  EXPECT_TRUE(result.from_fallback());
  EXPECT_EQ(*result, 0);
}

TEST_F(Pool, AHedgeOvertakesTheFirstAttemptWhoseStopTokenFires) {
  const Policy policy = make({.endpoints = {"a", "b"}, .hedge = {.after = 20ms}});
  const ThreadPool two{2};
  const auto callee = [](const Attempt& attempt, const ManualClock& time,
                         const std::shared_future<void>& gate) {
    if (attempt.is_hedge()) return 2;
    time.advance(20ms);
    await([&] { return attempt.stop_token().stop_requested(); });
    gate.wait();
    return 1;
  };
  EXPECT_EQ(policy.call(read_only, two.isolate(callee, clock, released)).value(), 2);
  EXPECT_EQ(policy.metrics().counts.hedges_won, 1);
  EXPECT_GT(permits_in_use(policy), 0);
  release.set_value();
  await([&] { return two.busy() == 0; });
  EXPECT_EQ(permits_in_use(policy), 0);
}

TEST_F(Pool, ACopyThatFindsNoThreadLeavesTheCallToTheFirst) {
  const Policy policy = make({.hedge = {.tied = true}});
  const auto callee = [](const Attempt& attempt) { return attempt.number == 1 ? flaky() : Answer{7}; };
  for (int i = 0; i < 5; ++i) {
    EXPECT_EQ(policy.call(read_only, pool.isolate(callee)).value(), 7);
    await([&] { return pool.busy() == 0; });
  }
}

TEST_F(Pool, NeedsAThread) {
  EXPECT_THROW(ThreadPool{0}, std::invalid_argument);
  const auto orphan = ThreadPool{1}.isolate([] {});
  EXPECT_EQ(make().call(orphan).reason(), Reason::out_of_resources);
}

}  // namespace
}  // namespace ballast

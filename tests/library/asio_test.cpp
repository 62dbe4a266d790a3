#include "ballast/asio.hpp"

#include <vector>

#include <boost/asio/deferred.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>

#include "support.hpp"

namespace ballast {
namespace {

namespace asio = boost::asio;

// One type for most callees and handlers, because each further one takes seconds to compile.
using Coroutine = std::function<asio::awaitable<Answer>(const Attempt&)>;

asio::awaitable<Answer> give(Answer answer) { co_return answer; }

asio::awaitable<Answer> wait_for(asio::steady_timer& gate, bool deaf) {
  if (deaf) co_await asio::this_coro::reset_cancellation_state(asio::disable_cancellation{});
  co_await gate.async_wait(asio::use_awaitable);
  co_return 1;
}

/// Cancelling the gate opens it.
asio::awaitable<Answer> give_once_opened(asio::steady_timer& gate, int value) {
  boost::system::error_code opened;
  co_await gate.async_wait(asio::redirect_error(asio::use_awaitable, opened));
  co_return value;
}

class Asio : public InVirtualTime {
 protected:
  void call(const Policy& policy, Terms terms, Coroutine callee, std::function<Answer()> fallback = flaky) {
    async_call(context.get_executor(), policy, std::move(terms), std::move(callee), std::move(fallback),
               asio::bind_cancellation_slot(leave.slot(), [this](Result<int> given) {
                 EXPECT_FALSE(result);
                 result.emplace(std::move(given));
               }));
  }

  void pass(Duration span = {}) {
    clock.advance(span);
    context.restart();
    context.poll();
  }

  Coroutine hanging(bool deaf = false) {
    return [this, deaf](const Attempt& attempt) {
      stop = attempt.stop_token();
      return wait_for(gate, deaf);
    };
  }

  asio::cancellation_signal leave;
  std::optional<Result<int>> result;
  std::stop_token stop;
  asio::io_context context;
  asio::steady_timer gate{context, never};
};

TEST_F(Asio, BacksOffAsTheClockIsAdvancedAndThenFallsBack) {
  const Policy policy = make({.retry = {.attempts = 2, .backoff = 1s, .jitter = Jitter::none}});
  call(
      policy, read_only, [](const Attempt&) { return give(flaky()); },
      [&] { return static_cast<int>(permits_in_use(policy)); });
  pass();
  pass(999ms);
  EXPECT_FALSE(result);
  pass(1ms);
  EXPECT_EQ(result.value().value(), 0);
  EXPECT_TRUE(result->from_fallback());
  EXPECT_EQ(result->attempts(), 2);
  EXPECT_TRUE(context.stopped());
  EXPECT_EQ(clock.pending(), 0);
}

TEST_F(Asio, EvenARefusalDoesNotCompleteInline) {
  const Policy policy = make();
  policy.force_breaker(Force::open);
  asio::post(context, [&] {
    call(policy, {}, hanging());
    EXPECT_FALSE(result);
  });
  context.run();
  EXPECT_EQ(result.value().reason(), Reason::breaker_open);
}

TEST_F(Asio, AnswersOnTimeAndKeepsThePermitWhileTheAttemptGoesOn) {
  const Policy policy = make({.timeout = 1s});
  call(policy, {}, hanging(true));
  pass();
  pass(1s);
  EXPECT_EQ(result.value().reason(), Reason::timeout);
  EXPECT_TRUE(stop.stop_requested());
  EXPECT_EQ(permits_in_use(policy), 1);
  gate.cancel();
  context.run();
  EXPECT_EQ(permits_in_use(policy), 0);
}

TEST_F(Asio, ASignalCancelsTheAttempt) {
  const Policy policy = make();
  call(policy, {}, hanging());
  pass();
  leave.emit(asio::cancellation_type::total);
  pass();
  EXPECT_FALSE(result);
  leave.emit(asio::cancellation_type::terminal);
  context.run();
  EXPECT_EQ(result.value().reason(), Reason::cancelled);
  EXPECT_EQ(permits_in_use(policy), 0);
  EXPECT_FALSE(leave.slot().has_handler());
}

TEST_F(Asio, AStopTokenCancelsTheAttempt) {
  std::stop_source caller;
  call(make(), {.stop = caller.get_token()}, hanging());
  pass();
  caller.request_stop();
  context.run();
  EXPECT_EQ(result.value().reason(), Reason::cancelled);
}

TEST_F(Asio, KnowsAsiosErrorsEvenIfTheCalleeThrowsAtOnce) {
  call(make(), {}, [](const Attempt&) -> asio::awaitable<Answer> {
    throw boost::system::system_error{asio::error::eof};
  });
  context.run();
  EXPECT_EQ(result.value().reason(), Reason::connection_lost);
}

TEST_F(Asio, DestroyingTheContextFreesThePermit) {
  const Policy policy = make();
  {
    asio::io_context doomed;
    const Coroutine callee = [](const Attempt&) { return give(flaky()); };
    async_call(doomed.get_executor(), policy, read_only, callee, [](const Result<int>&) { FAIL(); });
    doomed.poll();
    EXPECT_EQ(permits_in_use(policy), 1);
  }
  EXPECT_EQ(permits_in_use(policy), 0);
  EXPECT_EQ(clock.pending(), 0);
}

TEST_F(Asio, EitherOfAHedgedPairCanWinAndTheOtherIsStopped) {
  for (const std::uint32_t winner : {0U, 1U}) {
    const Policy policy = make({.endpoints = {"a", "b"}, .hedge = {.after = 20ms}});
    std::array gates{asio::steady_timer{context, never}, asio::steady_timer{context, never}};
    std::vector<std::stop_token> stops;
    result.reset();
    call(policy, read_only, [&](const Attempt& attempt) {
      stops.push_back(attempt.stop_token());
      return give_once_opened(gates.at(attempt.number - 1), static_cast<int>(attempt.number));
    });
    pass();
    pass(20ms);
    ASSERT_EQ(stops.size(), 2);
    EXPECT_FALSE(stops[0].stop_requested() || stops[1].stop_requested());
    gates.at(winner).cancel();
    context.run();
    EXPECT_EQ(result.value().value(), winner + 1);
    EXPECT_TRUE(stops[1 - winner].stop_requested());
    EXPECT_EQ(permits_in_use(policy), 0);
  }
}

TEST_F(Asio, TiedAttemptsNameEachOtherInTheirHeaders) {
  std::vector<std::string> endpoints;
  std::vector<std::string> ties;
  call(make({.endpoints = {"a", "b"}, .hedge = {.tied = true}}), read_only, [&](const Attempt& attempt) {
    endpoints.emplace_back(attempt.endpoint.name);
    attempt.write_headers([&](std::string_view name, std::string_view value) {
      if (name == "Ballast-Tie") ties.emplace_back(value);
    });
    return give(attempt.is_hedge() ? Answer{2} : std::unexpected{Outcome::tie_lost()});
  });
  context.run();
  EXPECT_EQ(result.value().value(), 2);
  const std::string id = ties.at(0).substr(0, ties[0].find(';'));
  EXPECT_THAT(ties, testing::ElementsAre(id + ";0;" + endpoints.at(1), id + ";1;" + endpoints.at(0)));
}

TEST_F(Asio, AStopTokenThatHasFiredStartsNothingOnAnyThread) {
  const Policy policy = make();
  std::stop_source caller;
  caller.request_stop();
  const Coroutine callee = [](const Attempt&) { return give(1); };
  std::atomic<int> cancelled = 0;
  auto work = asio::make_work_guard(context);
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) thread = std::jthread{[&] { context.run(); }};
  for (int i = 0; i < 500; ++i) {
    async_call(context.get_executor(), policy, {.stop = caller.get_token()}, callee,
               [&](const Result<int>& given) {
                 cancelled += given.reason() == Reason::cancelled && given.attempts() == 0 ? 1 : 0;
               });
  }
  work.reset();
  threads.clear();
  EXPECT_EQ(cancelled, 500);
}

TEST(AsioThreads, DeferredOperationsQueueForPermitsAndTimeOut) {
  const Policy policy{{.breaker = off,
                       .bulkhead = {.limit = 8, .max_wait = 1h},
                       .timeout = 2h,
                       .retry = {.attempts = 100, .attempt_timeout = 2ms, .backoff = 10us, .budget = {}}}};
  asio::io_context context;
  std::vector<std::future<Result<void>>> results(200);
  for (auto& result : results) {
    auto callee = [timer = std::make_shared<asio::steady_timer>(context)](const Attempt& attempt) {
      timer->expires_after(attempt.number == 1 ? 1h : 0h);
      return timer->async_wait(asio::deferred);
    };
    result = async_call(context.get_executor(), policy, read_only, callee, asio::deferred)(asio::use_future);
  }
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) thread = std::jthread{[&] { context.run(); }};
  threads.clear();
  for (auto& future : results) {
    const Result<void> result = future.get();
    EXPECT_TRUE(result);
    EXPECT_GE(result.attempts(), 2);
  }
  EXPECT_EQ(permits_in_use(policy), 0);
}

}  // namespace
}  // namespace ballast

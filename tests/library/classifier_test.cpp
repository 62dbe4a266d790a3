#include <memory>
#include <stdexcept>

#include "support.hpp"

namespace ballast {
namespace {

using Classifying = InVirtualTime;

template <class E>
auto failing_with(E error) {
  return [error] { return std::expected<int, E>{std::unexpect, error}; };
}

TEST_F(Classifying, WhatIsNotKnownIsKeptAndNotRetried) {
  const Policy policy = make();
  const Error thrown = policy.call(read_only, [] { throw std::range_error{"odd"}; }).error();
  EXPECT_EQ(thrown.message(), "failed, perhaps executed: odd");
  EXPECT_STREQ(thrown.cause.as<std::runtime_error>()->what(), "odd");
  EXPECT_THROW(std::rethrow_exception(thrown.cause.exception()), std::range_error);

  using Unique = std::unique_ptr<int>;
  const auto callee = [] { return std::expected<int, Unique>{std::unexpect, std::make_unique<int>(4)}; };
  const Error returned = policy.call(read_only, callee).error();
  EXPECT_EQ(returned.attempts, 1);
  EXPECT_EQ(**returned.cause.as<Unique>(), 4);
  EXPECT_EQ(returned.cause.as<int>(), nullptr);
}

TEST_F(Classifying, SystemErrorsMeanTheSameInEveryWrapping) {
  const auto expect = [&](std::errc condition, Reason reason, std::uint32_t attempts_of_a_write) {
    const std::error_code code{static_cast<int>(condition), std::system_category()};
    for (const auto& result : {make().call(failing_with(condition)), make().call(failing_with(code)),
                               make().call([&]() -> int { throw std::system_error{code}; })}) {
      EXPECT_EQ(result.reason(), reason) << code.message();
      EXPECT_EQ(result.attempts(), attempts_of_a_write) << code.message();
      EXPECT_EQ(result.error().cause.code(), condition);
    }
  };
  expect(std::errc::connection_refused, Reason::unreachable, 3);
  expect(std::errc::host_unreachable, Reason::unreachable, 1);
  expect(std::errc::connection_reset, Reason::connection_lost, 1);
  expect(std::errc::timed_out, Reason::timeout, 1);
  expect(std::errc::permission_denied, Reason::failed, 1);
}

TEST_F(Classifying, ABadValueIsRetriedAndThenReturnedAsItWas) {
  const auto rules = Classifier{}.on_value<int>(
      [](int status) { return status == 503 ? Outcome::transient_failure(1s) : Outcome::success(); });
  const Policy policy{{}, {.classifier = rules, .clock = clock}};
  const auto result = policy.call(read_only, [] { return 503; });
  EXPECT_EQ(*result, 503);
  EXPECT_EQ(result.reason(), Reason::failed);
  EXPECT_EQ(elapsed(), 2s);
  EXPECT_EQ(*policy.call(read_only, [] { return 503; }, [] { return 200; }), 200);
}

TEST_F(Classifying, TheCallsRulesComeFirstAndMayPass) {
  const auto blame_caller = Classifier{}.on_error<Cause>([](const Cause&) { return Outcome::success(); });
  const Policy policy{{}, {.classifier = blame_caller, .clock = clock}};
  const auto rules = Classifier{}
                         .on_error<int>([](int code) -> std::optional<Outcome> {
                           if (code == 1) return Outcome::overloaded();
                           return std::nullopt;
                         })
                         .on_error<std::logic_error>([](const auto&) { return Outcome::connection_lost(); });
  const Terms terms{.classifier = rules};
  EXPECT_EQ(policy.call(terms, failing_with(1)).reason(), Reason::overloaded);
  EXPECT_EQ(policy.call(terms, failing_with(2)).reason(), Reason::caller_fault);
  EXPECT_EQ(policy.call(terms, [] { throw std::out_of_range{""}; }).reason(), Reason::connection_lost);
}

TEST_F(Classifying, ARuleThatThrowsIsAFailure) {
  const auto rules = Classifier{}.on_value<int>([](int) -> Outcome { throw std::logic_error{""}; });
  EXPECT_EQ(make().call({.classifier = rules}, [] { return 1; }).reason(), Reason::failed);
}

}  // namespace
}  // namespace ballast

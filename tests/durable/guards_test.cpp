// The steps of the fence and of one-time tokens.

#include "ballast/durable/fence.hpp"
#include "ballast/durable/sweeper.hpp"
#include "ballast/durable/tokens.hpp"
#include "steps.hpp"

namespace ballast::test {
namespace {

using Entry = durable::EnterFence::Result;
using Spending = durable::SpendToken::Result;

class FenceSteps : public WithTables {
 protected:
  static durable::EnterFence write(std::int64_t number, std::int64_t token, std::string lease = "primary") {
    return {.lease = std::move(lease), .token = token, .number = number, .run_limit = 1h};
  }
};
ON_BOTH_STORES(FenceSteps);

TEST_P(FenceSteps, AHigherTokenWaitsForEveryLowerWriteAndAdmitsNoMoreOfThem) {
  EXPECT_EQ(alone(write(1, 33)), Entry::admitted);
  EXPECT_EQ(alone(write(2, 33)), Entry::admitted);
  EXPECT_EQ(alone(write(3, 34)), Entry::wait);
  EXPECT_EQ(alone(write(4, 33)), Entry::stale);
  alone(durable::LeaveFence{.number = 1});
  EXPECT_EQ(alone(write(3, 34)), Entry::wait);
  alone(durable::LeaveFence{.number = 2});
  EXPECT_EQ(alone(write(3, 34)), Entry::admitted);
}

TEST_P(FenceSteps, AnAbandonedWriteIsInFlightUntilItsRunLimit) {
  alone(write(1, 33));
  durable::sweep(db.connection());
  EXPECT_EQ(alone(write(2, 34)), Entry::wait);
  db.run("UPDATE ballast_fenced_writes SET expires = {now} - 1");
  EXPECT_EQ(alone(write(2, 34)), Entry::admitted);
}

TEST_P(FenceSteps, TheHighestTokenOutlivesItsWrites) {
  alone(write(1, 34));
  db.run("UPDATE ballast_fenced_writes SET expires = {now} - 1");
  durable::sweep(db.connection());
  EXPECT_EQ(db.count("ballast_fenced_writes"), 0);
  EXPECT_EQ(alone(write(2, 33)), Entry::stale);
}

TEST_P(FenceSteps, AGroupAdmitsOnlyTheHighestTokenOfEachLease) {
  EXPECT_EQ(together<durable::EnterFence>({write(1, 33), write(2, 34), write(3, 1, "other"), write(4, 34)}),
            (std::vector{Entry::stale, Entry::admitted, Entry::admitted, Entry::admitted}));
}

class TokenSteps : public WithTables {
 protected:
  Spending spend(std::string text, std::string purpose = "order") {
    return alone(durable::SpendToken{.purpose = std::move(purpose), .token = std::move(text)});
  }

  const std::string token = durable::issue_token(db.connection(), "order", 1h);
};
ON_BOTH_STORES(TokenSteps);

TEST_P(TokenSteps, ATokenTakesNoRoomUntilItIsSpentOnce) {
  EXPECT_EQ(db.count("ballast_spent_tokens"), 0);
  EXPECT_THAT(together<durable::SpendToken>({{"order", token}, {"order", token}}),
              testing::UnorderedElementsAre(Spending::spent, Spending::used));
  durable::sweep(db.connection());
  EXPECT_EQ(spend(token), Spending::used);
}

TEST_P(TokenSteps, AnyOtherTextOrPurposeIsInvalid) {
  EXPECT_EQ(spend(token, "refund"), Spending::invalid);
  for (const std::string& text : {std::string{}, token.substr(1), token + "0", std::string(80, '\0')})
    EXPECT_EQ(spend(text), Spending::invalid);
  for (const std::size_t digit : {0UL, 40UL, 79UL}) {
    std::string changed = token;
    changed.at(digit) = token.at(digit) == '9' ? '8' : '9';
    EXPECT_EQ(spend(changed), Spending::invalid);
  }
  EXPECT_EQ(spend(token), Spending::spent);
}

TEST_P(TokenSteps, AnotherStoresTokenIsInvalid) {
  Database other{GetParam()};
  durable::install_schema(other.connection());
  EXPECT_EQ(spend(durable::issue_token(other.connection(), "order", 1h)), Spending::invalid);
}

TEST_P(TokenSteps, ATokenExpiresBeforeItIsForgotten) {
  EXPECT_EQ(spend(durable::issue_token(db.connection(), "order", -1s)), Spending::expired);
  spend(token);
  EXPECT_GT(db.number("SELECT expires - {now} FROM ballast_spent_tokens"), 3'600'000);
  db.run("UPDATE ballast_spent_tokens SET expires = {now} - 1");
  durable::sweep(db.connection());
  EXPECT_EQ(db.count("ballast_spent_tokens"), 0);
}

TEST_P(TokenSteps, OnlyTheUseThatSpentATokenRestoresIt) {
  alone(durable::SpendToken{.purpose = "order", .token = token, .number = 1});
  alone(durable::RestoreToken{.token = token, .number = 2});
  EXPECT_EQ(spend(token), Spending::used);
  alone(durable::RestoreToken{.token = token, .number = 1});
  EXPECT_EQ(spend(token), Spending::spent);
}

}  // namespace
}  // namespace ballast::test

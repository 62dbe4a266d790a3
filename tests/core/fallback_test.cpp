#include "ballast/core/fallback.hpp"

#include <string>

#include <gtest/gtest.h>

namespace ballast::test {
namespace {

/// One letter for each substitute that may take the call.
std::string takers(Reason reason, Safety safety, Executed executed) {
  std::string letters;
  for (const auto& [substitute, letter] : {std::pair{Substitute::answer, 'a'},
                                           {Substitute::chosen_answer, 'c'},
                                           {Substitute::same_request, 's'},
                                           {Substitute::elsewhere, 'e'}}) {
    if (may_fall_back({.reason = reason, .executed = executed}, safety, substitute)) letters += letter;
  }
  return letters;
}

TEST(Fallback, TakesAReadAfterAnyFailureOrRefusal) {
  for (const Reason reason :
       {Reason::overloaded, Reason::failed, Reason::timeout, Reason::unreachable, Reason::connection_lost,
        Reason::rate_limited, Reason::breaker_open, Reason::bulkhead_full}) {
    EXPECT_EQ(takers(reason, Safety::read_only, Executed::maybe), "acse");
  }
}

TEST(Fallback, LeavesHealthyRepliesAndDepartedCallersAlone) {
  for (const Reason reason : {Reason::ok, Reason::caller_fault, Reason::cancelled}) {
    EXPECT_EQ(takers(reason, Safety::read_only, Executed::no), "");
  }
}

TEST(Fallback, NeverLiesAboutAWriteOrRunsItTwice) {
  EXPECT_EQ(takers(Reason::unreachable, Safety::write, Executed::no), "cse");
  EXPECT_EQ(takers(Reason::timeout, Safety::write, Executed::maybe), "c");
  EXPECT_EQ(takers(Reason::timeout, Safety::idempotent, Executed::maybe), "cs");
}

}  // namespace
}  // namespace ballast::test

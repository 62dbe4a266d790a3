#include <string>

#include <gtest/gtest.h>

#include "ballast/context/facts.hpp"
#include "ballast/context/tie.hpp"
#include "support.hpp"

namespace ballast::test {
namespace {

using context::Facts;
using context::TieValue;
using context::Values;

Facts facts_in(std::string_view baggage) {
  Facts facts;
  std::string others;
  facts.read_baggage(baggage, others);
  return facts;
}

TEST(WireForm, IsShortAndRoundsTheTimeUp) {
  std::string storage;
  const Values values{799ms + 1ns, 0, Priority::critical};
  EXPECT_EQ(values.baggage("", storage), "ballast=r0.t800.p2");
  EXPECT_TRUE(values.timeout() == "800" && values.retries() == "0" && values.priority() == "critical");
  const Values plain{forever, 2, Priority::normal};
  EXPECT_EQ(plain.baggage("", storage), "ballast=r2");
  EXPECT_TRUE(plain.timeout().empty() && plain.priority().empty());
}

TEST(WireForm, TheLargestValuesComeBack) {
  std::string storage;
  const context::Ticket ticket{.issuer = UINT64_MAX, .number = UINT64_MAX - 1};
  const Values values{forever - 1ns, 255, Priority::sheddable, ticket};
  const Facts facts = facts_in(values.baggage("", storage));
  EXPECT_EQ(facts.relayed(), 999'999'999'999ms);
  EXPECT_EQ(facts.retries(), 255);
  EXPECT_EQ(facts.priority(false), Priority::sheddable);
  EXPECT_EQ(facts.ticket(), ticket);
}

TEST(WireForm, WhatCannotBeReadIsIgnored) {
  for (const std::string text :
       {"", " ", ",,", "-1", "+1", "1e3", "0x10", "1 2", "5ms", "\xff", "99999999999999999999999"}) {
    Facts facts =
        facts_in(std::string{"ballast=..t"}.append(text).append("x.r").append(text).append("x.p9.s1"));
    facts.read_timeout(text);
    facts.read_retries(text);
    facts.read_priority(text);
    EXPECT_FALSE(facts.stated() || facts.retries() || facts.ticket()) << text;
    EXPECT_EQ(facts.priority(true), Priority::normal);
  }
}

TEST(WireForm, HugeFiguresDoNotWrapAround) {
  Facts facts;
  facts.read_timeout("18446744073709551615");
  facts.read_retries("256");
  EXPECT_EQ(facts.stated(), 999'999'999'999ms);
  EXPECT_EQ(facts.retries(), 255);
}

TEST(WireForm, TheStricterOfTwoCounts) {
  Facts facts = facts_in("ballast=r1.t500.t900, ballast=r2.t700");
  facts.read_timeout("300, junk,\t200 ");
  facts.read_timeout("400");
  facts.read_retries("9");
  facts.read_priority("sheddable, critical");
  EXPECT_TRUE(facts.relayed() == 500ms && facts.stated() == 200ms && facts.retries() == 1);
  EXPECT_EQ(facts.priority(true), Priority::sheddable);
}

TEST(WireForm, AFieldThatRepeatsTheBaggageIsNotTheCallersOwn) {
  Facts facts = facts_in("ballast=t500");
  facts.read_timeout("500");
  EXPECT_FALSE(facts.stated());
}

TEST(WireForm, OnlyATrustedCallerRaisesThePriority) {
  Facts facts = facts_in("ballast=p2");
  EXPECT_EQ(facts.priority(false), Priority::normal);
  EXPECT_EQ(facts.priority(true), Priority::critical);
  facts.read_priority("sheddable");
  EXPECT_EQ(facts.priority(true), Priority::sheddable);
}

TEST(WireForm, OtherBaggageMembersPassUntouched) {
  Facts facts;
  std::string others;
  std::string storage;
  facts.read_baggage("user=a%20b;ttl=1 , ballast = r1;note, ballasts=t1", others);
  facts.read_baggage("Ballast=t1,x=ballast=t1,odd", others);
  EXPECT_TRUE(facts.retries() == 1 && !facts.relayed());
  EXPECT_EQ(Values(forever, 0, Priority::normal).baggage(others, storage),
            "ballast=r0,user=a%20b;ttl=1,ballasts=t1,Ballast=t1,x=ballast=t1,odd");
}

TEST(WireForm, ATieComesBackAndABadOneIsNone) {
  const std::string text = TieValue{.id = UINT64_MAX, .follower = true, .twin = "[::1]:8080"}.text();
  EXPECT_EQ(text, "ffffffffffffffff;1;[::1]:8080");
  EXPECT_EQ(TieValue::read(text).value().text(), text);
  for (const char* broken : {"", ";;", "1", "1;2;a", "g;0;a", "10000000000000000;0;a"})
    EXPECT_FALSE(TieValue::read(broken)) << broken;
}

}  // namespace
}  // namespace ballast::test

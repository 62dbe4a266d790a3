#include "ballast/tools/detect/trace.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ballast/core/random.hpp"

namespace ballast::tools::detect {
namespace {

using namespace std::chrono_literals;

void expect_usual_gaps(std::string_view text, const TraceHints& hints = {}) {
  const auto trace = parse_trace(text, "t", hints);
  ASSERT_TRUE(trace) << text << to_string(trace.error().front());
  EXPECT_THAT(trace->gaps, testing::ElementsAre(1500ms, 1s)) << text;
}

std::vector<std::string> problems_with(std::string_view text, const TraceHints& hints = {}) {
  std::vector<std::string> problems;
  if (const auto trace = parse_trace(text, "t", hints); !trace) {
    for (const config::Problem& problem : trace.error()) problems.push_back(to_string(problem));
  }
  return problems;
}

TEST(Trace, TakesEveryUsualSpellingOfATime) {
  for (const std::string_view text : {
           "0\n1.5\n2.5",
           "-1\n5e-1\n1.5\n",
           "0\n1500ms\n2.5 s\n",
           "1800000000.25\n1800000001.75\n1800000002.75\n",
           "1800000000000\n1800000001500\n1800000002500\n",
           "1800000000000000\n1800000001500000\n1800000002500000\n",
           "1800000000000000000\n1800000001500000000\n1800000002500000000\n",
           "2027-12-31T23:59:59Z\n2028-01-01T01:00:00.5+01:00\n2027-12-31 20:30:01.500 -0330\n",
           "2027-01-02 15:04:05,000 INFO a, 1\n2027-01-02 15:04:06,500 b\n2027-01-02 15:04:07,500 - c\n",
           "23:59:59\n0:00:00.5\n00:00:01.5\n",
           "[1800000000.0] 64 bytes\n[1800000001.5] 64 bytes\n[1800000002.5] 64 bytes\n",
       }) {
    expect_usual_gaps(text);
  }
  expect_usual_gaps("0\n1500\n2500\n", {.unit = 1ms});
}

TEST(Trace, TakesFilesAsPeopleSaveThem) {
  for (const std::string_view text : {
           "\xEF\xBB\xBF# of node a\r\n\r\n 0 \r\n1.5 # late\r\n2.5\r\n\r\n",
           "0\r1.5\r2.5\r",
           "2.5\n1.5\n0\n",
           "Arrival time (ms)\n0\n1500\n2500\n",
           "seq,peer,time\n1,\"a,b\",0\n,,\n2,a,1.5\n3,a,\"2.5\"\n",
           "sep=;\nseq;received_at\n1;0\n2;1,5\n3;2,5\n",
           "\ttime\n\t0\n\t1.5\n\t2.5\n",
           "2027-01-02 15:04:05,200,a\n2027-01-02 15:04:06.5,503,a\n2027-01-02 15:04:07.5,200,a\n",
       }) {
    expect_usual_gaps(text);
  }
  expect_usual_gaps("1  0\n2 1.5\n 3 2.5\n", {.column = "2"});
  expect_usual_gaps("sent_at,\"Heard_At\"\n0,0\n1,1.5\n2,2.5\n", {.column = "heard_at"});
}

TEST(Trace, NamesEachBadLineAndGuessesNothingThatIsAmbiguous) {
  using testing::StartsWith;
  EXPECT_THAT(problems_with("0\n\nnan\n2\n3 4\n5,5\n"),
              testing::ElementsAre(StartsWith("t:3: `nan` is not a time"), StartsWith("t:5: `3 4`"),
                                   StartsWith("t:6: `5,5`")));
  for (const auto& [text, start] :
       {std::pair{"", "t:1: a trace needs at least three"},
        {"1\n1\n1\n2\n", "t:1: a trace needs at least three"},
        {"oops\n1\n2\n3\n", "t:1: `oops` is not a time"},
        {"1\n3\n2\n4\n", "t:3: this time is before that of line 2"},
        {"1\n2\n1e300\n", "t:3: this time is over 100 years"},
        {"1\n2\n12:00:00\n", "t:3: `12:00:00` is not written like"},
        {"2027-02-28 00:00:00\n2027-02-29 00:00:00\n", "t:2: `2027-02-29 00:00:00` is not a time"},
        {"1800000000,5\n", "t:1: the comma could be a decimal mark"},
        {"1,0.5\n", "t:1: this line has several columns"},
        {"sent_at,received_at\n", "t:1: this line has several columns"},
        {"a,time\n1,1\n2\n", "t:3: the time is missing"}}) {
    EXPECT_THAT(problems_with(text), testing::ElementsAre(StartsWith(start)));
  }
  EXPECT_THAT(problems_with("a,b\n", {.column = "3"}),
              testing::ElementsAre(StartsWith("t:1: there is no column")));
}

TEST(Trace, OfAnyJumbleIsReadOrRefused) {
  const std::vector<std::string_view> pieces{"\n",  "\n", "\n", "1", "25", "2027-", "01-02 ",
                                             "10:", ",",  ";",  ".", "\"", " ",     "\t",
                                             "e",   "-",  "+",  "[", "ms", "time"};
  Random random{1};
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (auto count = random.below(14); count > 0; --count) text += pieces.at(random.below(20));
    const auto trace = parse_trace(text, "t");
    EXPECT_TRUE(trace ? trace->usual_gap > 0s : !trace.error().empty()) << text;
  }
}

}  // namespace
}  // namespace ballast::tools::detect

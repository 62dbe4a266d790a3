#include "ballast/tools/drill/plan.hpp"

#include <gmock/gmock.h>

namespace ballast::tools::drill {
namespace {

/// Of a file whose fifth line is a stage with these keys.
std::string problems_with(std::string_view keys) {
  const Loaded plan = parse(R"(sidecars: {orders: 127.0.0.1:9911}
load: {to: 127.0.0.1:8080, request: "/items?page=2", rate: 10/s}
steady: {for: 1s, expect: {success: at least 99%}}
abort_unless: {success: at least 50%}
stages: {for: 1s, )" + std::string{keys} +
                                "}\nexpect: {success: at least steady - 1%}",
                            "d.yaml");
  std::string text;
  for (const config::Problem& problem : plan ? std::vector<config::Problem>{} : plan.error())
    text += to_string(problem);
  return text;
}

TEST(DrillFile, EachMistakeIsNamedAtItsLine) {
  EXPECT_EQ(problems_with("faults: {inject: clock_step, by: -1h}"), "");
  for (const auto& [keys, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"faults: {inject: dealy}", "did you mean `delay`"},
           {"faults: {dependency: a}", "without `inject`"},
           {"faults: {inject: delay, dependency: a}", "needs `by`"},
           {"faults: {inject: delay, dependency: a, by: -1s}", "cannot be negative"},
           {"faults: {inject: kill, child: a, share: 10%}", "takes no `share`"},
           {"faults: {inject: reset, dependency: a, share: 0%}", "above 0%"},
           {"faults: {inject: store_outage, sidecar: ordres}", "did you mean `orders`"},
           {"expect: {p99: 10ms}", "at most B"},
           {"expect: {p99: 2s to 1s}", "lower limit first"},
           {"expect: {p99: at most steady x2}", "2x steady"},
           {"expect: {memory: at most 1MiB}", "`of: SERVICE`"},
           {"expect: {breaker_opens: never}", "`of: SERVICE/DEPENDENCY`"},
           {"expect: {of: orders/a}", "no figure"},
           {"load: 0x", "above 0"}}) {
    EXPECT_THAT(problems_with(keys),
                testing::AllOf(testing::StartsWith("d.yaml:5: "), testing::HasSubstr(message)));
  }
}

TEST(DrillFile, ItNeedsAWayToAbort) {
  EXPECT_THAT(
      parse("title: t", "d.yaml").error(),
      testing::Contains(testing::Field(&config::Problem::message, testing::HasSubstr("`abort_unless`"))));
}

TEST(DrillFile, TheExamplesAreValid) {
  for (const char* name : {"slow", "failing", "down", "overload", "clock"}) {
    const Loaded plan = load(std::string{BALLAST_DRILLS} + "/" + name + ".yaml");
    EXPECT_TRUE(plan) << to_string(plan.error().front());
  }
}

}  // namespace
}  // namespace ballast::tools::drill

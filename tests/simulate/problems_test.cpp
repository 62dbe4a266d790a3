#include "support.hpp"

namespace ballast::tools::simulate {
namespace {

using testing::HasSubstr;

constexpr std::string_view sidecar = "sidecars: {service: a, dependencies: {b: {}}}\n";
constexpr std::string_view users = "load: {to: a, rate: 1/s}\n";

/// `more` starts on line 3.
std::string problems_with(std::string_view more) {
  return problems_of(parse(std::string{sidecar}.append(users).append(more), "s.yaml"));
}

TEST(Problems, NameTheLineAndTheMend) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"duration: 60", "a duration needs its unit"},
      {"duration: 0s", "must be from 1ms to 365d"},
      {"warm_up: 2m", "must be shorter than `duration`"},
      {"timelines: []", "did you mean `timeline`?"},
      {"services: {bb: {}}", "`bb` is no service that the sidecars name; did you mean `b`?"},
      {"services: {b: {replicas: 0}}", "it must be from 1 to 10000"},
      {"services: {b: {service: b}}", "unknown key `service`"},
      {"services: {b: {errors: 150%}}", "must be at most 100%"},
      {"services: {b: {latency: {median: 9ms, p99: 1ms}}}", "is no distribution"},
      {"services: {b: {stall: {share: 1%}}}", "lacks `for`"},
      {"services: {a: {calls: c}}", "`c` is no dependency of `a`"},
      {"services: {a: {calls: {to: b, request: /x/*}}}", "write one request"},
      {"services: {a: {replicas: 10000}, b: {replicas: 10000}}", "over 4 GiB"},
      {"policies: {a/c: {timeout: 1s}}", "`a/c` names no SERVICE/DEPENDENCY"},
      {"policies: {a/b: {retry: {attempts: 0}}}", "`retry.attempts` must be from 1"},
      {"timeline: {at: 1s, service: b}", "changes nothing"},
      {"timeline: {at: 1s, errors: 1%}", "without `service`"},
      {"timeline: {at: 1s, service: b, rate: 1/s}", "both a service and a load"},
      {"timeline: {at: 2m, burst: 1}", "`at` must be before the end"},
      {"timeline: {at: 1s, load: others, burst: 1}", "`others` is no load"},
      {"timeline: {at: 1s, service: b, replicas: 2, state: down}", "reaches past the replicas"},
      {"windows: {late: {from: 2m}}", "must end after it starts"},
      {"windows: {all: {from: 1s}}", "choose another name"},
      {"expect: {p99: 100ms}", "write `at least A`, `at most B`, `exactly A` or `A to B`"},
      {"expect: {success: at least 0.99}", "a percentage needs its sign"},
      {"expect: {success: 9% to 1%}", "the lower limit first"},
      {"expect: {window: late, p99: at most 1s}", "`late` is no window"},
      {"expect: {service: b, p99: at most 1s}", "is what users see"},
      {"expect: {slow: at most 1%}", "`slow_after: 1s`"},
      {"expect: {service: b}", "without a figure"},
      {"variants: {long: {duration: 5m}}", "unknown key `duration`"},
  };
  for (const auto& [line, message] : cases) {
    EXPECT_THAT(problems_with(line), testing::AllOf(testing::StartsWith("s.yaml:3: "), HasSubstr(message)))
        << line;
    EXPECT_EQ(std::ranges::count(problems_with(line), '\n'), 1) << problems_with(line);
  }
}

TEST(Problems, OfTheWholeFile) {
  const auto of = [](const std::string& text) { return problems_of(parse(text, "s.yaml")); };
  EXPECT_THAT(of(""), HasSubstr("it needs `sidecars` and `load`"));
  EXPECT_THAT(of("service: a\ndependencies: {b: {}}"), HasSubstr("`sidecars: [s.yaml]`"));
  EXPECT_THAT(of(std::string{sidecar}), HasSubstr("lacks `load`"));
  EXPECT_THAT(of(std::string{users}), HasSubstr("`a` is no service"));
  EXPECT_THAT(of("sidecars: [absent.yaml]"),
              HasSubstr("s.yaml:1: `sidecars` names `absent.yaml`, which cannot"));
  EXPECT_THAT(of("sidecars: {dependencies: {b: {}}}\n" + std::string{users}), HasSubstr("lacks `service`"));
  EXPECT_THAT(of("sidecars: [&a {service: a, inbound: {}}, *a]\n" + std::string{users}),
              HasSubstr("also described"));
  EXPECT_THAT(of("sidecars: [{service: a, dependencies: {b: }}, {service: b, dependencies: {a: }}]\n" +
                 std::string{users}),
              HasSubstr("s.yaml:2: these requests go round for ever, through a/b → b/a"));
}

TEST(Problems, OfAChangeToANamedFileAreOnTheScenariosLine) {
  const Loaded loaded = parse(R"(sidecars: orders.yaml
load: {to: orders, rate: 1/s}
policies:
  orders/payment: {timeout: soon}
)",
                              BALLAST_SOURCE "/examples/orders/s.yaml");
  EXPECT_THAT(problems_of(loaded), HasSubstr("/s.yaml:4: `timeout` cannot be `soon`"));
}

}  // namespace
}  // namespace ballast::tools::simulate

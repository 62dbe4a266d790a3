#include <csignal>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "samples.hpp"

namespace ballast::config {
namespace {

using namespace std::chrono_literals;

/// A file of four lines, and then one line for each child.
std::string supervising(std::initializer_list<std::string_view> children) {
  std::string text =
      "service: s\ninbound: {listen: 127.0.0.1:1, endpoints: localhost:3000}\nsupervise:\n  children:\n";
  for (const std::string_view child : children) text.append("    - ").append(child).append("\n");
  return text;
}

TEST(Supervise, IsReadAsATree) {
  const auto file = parse(
      supervising(
          {"{name: app, command: [./app, ' a b ', ''], directory: work, env: {A: b=c}, stop_signal: sigquit,"
           " readiness: {http: 'http://127.0.0.1:3000/ready'}, startup: {exec: 'true', delay: 1s}}",
           "{name: rest, strategy: one_for_all, backoff: 1m, children: {name: x, command: x}}"}),
      "/etc/ballast/s.yaml");
  ASSERT_TRUE(file) << to_string(file.error().front());
  const Child& app = file->supervise->children.at(0);
  EXPECT_THAT(app.command, testing::ElementsAre("./app", " a b ", ""));
  EXPECT_THAT(app.variables, testing::ElementsAre("A=b=c"));
  EXPECT_EQ(app.directory, "/etc/ballast/work");
  EXPECT_EQ(app.stop_signal, SIGQUIT);
  EXPECT_EQ(app.probes[0]->rules(),
            (ProbeRules{.delay = 1s, .interval = 1s, .thresholds = {.failures = 60, .successes = 1}}));
  ASSERT_EQ(app.serves.size(), 1U);
  EXPECT_TRUE(is_same_place(app.serves[0], file->inbound->endpoints[0]));
  EXPECT_EQ(file->supervise->children.at(1).rules,
            (SupervisionRules{.strategy = Strategy::one_for_all, .backoff = 1min, .max_backoff = 1min}));
}

TEST(Supervise, MayStandAlone) {
  EXPECT_EQ(parse("supervise: {children: {name: a, command: a}}", "").value().service, "supervisor");
}

TEST(Supervise, MeansTheSameOnOtherLines) {
  const std::string text = supervising({"{name: a, command: a, serves: 127.0.0.1:3000}"});
  EXPECT_TRUE(parse(text, "").value().supervise == parse("\n\n" + text, "").value().supervise);
}

TEST(Supervise, NamesWhatIsWrongWithAChild) {
  for (const auto& [child, message] : {
           std::pair{"{command: a}", "without `name`"},
           {"{name: b}", "either `command` or"},
           {"{name: first, command: a}", "on line 5 is already named"},
           {"{name: b, comand: a}", "did you mean `command`?"},
           {"{name: b, command: a, cwd: x}", "did you mean `directory`?"},
           {"{name: b, command: a, restart: always}", "did you mean `permanent`?"},
           {"{name: b, command: a, restart: on-failure}", "did you mean `transient`?"},
           {"{name: b, command: a, restart: no}", "did you mean `temporary`?"},
           {"{name: b, command: []}", "names no program"},
           {"{name: b, command: ./a --port 1}", "is not read by a shell"},
           {R"({name: b, command: [a, "\0"]})", "NUL"},
           {"{name: b, command: a, env: {A=: b}}", "cannot be named"},
           {"{name: b, command: a, max_restarts: 1}", "is for a supervisor"},
           {"{name: b, command: a, forward_signals: TERM}", "use one of HUP"},
           {"{name: b, command: a, serves: localhost:3001}", "is not among the `endpoints`"},
           {"{name: b, command: a, liveness: {exec: a, tcp: a:1}}", "exactly one of"},
           {"{name: b, command: a, liveness: {exec: a, successes: 2}}", "must be 1"},
           {"{name: b, children: []}", "has no child"},
           {"{name: b, stop_grace: 1s, children: {name: c, command: c}}", "this one is a supervisor"},
           {"{name: b, within: 0s, children: {name: c, command: c}}", "longer than zero"},
           {"{name: b, max_backoff: 1ms, children: {name: c, command: c}}", "at least `backoff`"},
       }) {
    EXPECT_THAT(
        problems_in(supervising({"{name: first, command: a}", child})),
        testing::ElementsAre(testing::AllOf(testing::StartsWith("6: "), testing::HasSubstr(message))));
  }
}

TEST(Supervise, HasABound) {
  std::string text = supervising({});
  for (int i = 0; i < 1005; ++i) text += "    - {command: a, name: n" + std::to_string(i) + "}\n";
  EXPECT_THAT(problems_in(text), testing::ElementsAre(testing::HasSubstr("more than 1000 children")));
}

}  // namespace
}  // namespace ballast::config

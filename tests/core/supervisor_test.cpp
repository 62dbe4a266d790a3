#include "ballast/core/supervise/supervisor.hpp"

#include <set>
#include <string>

#include <gtest/gtest.h>

#include "support.hpp"

namespace ballast::test {
namespace {

/// Drives a supervisor, and tells what it ordered: "+a" starts, "-a" stops and "!a" gives up.
class Tree {
 public:
  using End = Supervisor::End;

  explicit Tree(const ChildSettings& settings) : supervisor{settings} {}

  std::string drive() {
    using Kind = Supervisor::Action::Kind;
    std::string story;
    while (const auto action = supervisor.next(now)) {
      const std::string& name = supervisor.nodes()[action->node].name;
      const bool answers = !slow.contains(name);
      if (action->kind == Kind::start && answers) supervisor.started(action->node);
      if (action->kind == Kind::stop && answers) supervisor.ended(action->node, End::failed, now);
      if (action->kind == Kind::restart_planned) continue;
      story += (action->kind == Kind::start ? "+" : "") + std::string{action->kind == Kind::stop ? "-" : ""} +
               (action->kind == Kind::gave_up ? "!" : "") + name;
    }
    return story;
  }

  /// And lets every gap pass.
  std::string end(const std::string& name, End how = End::failed) {
    supervisor.ended(id(name), how, now);
    return settle();
  }

  std::string settle() {
    std::string story = drive();
    while (supervisor.next_wake() != never) {
      now = supervisor.next_wake();
      story += drive();
    }
    return story;
  }

  [[nodiscard]] Supervisor::Id id(const std::string& name) const {
    const auto nodes = supervisor.nodes();
    return static_cast<Supervisor::Id>(std::ranges::find(nodes, name, &Supervisor::Node::name) -
                                       nodes.begin());
  }

  Supervisor supervisor;
  Instant now = t0;
  /// The test answers for these itself.
  std::set<std::string> slow;
};

ChildSettings three_children(Strategy strategy, Restart middle = Restart::permanent) {
  return {.rules = {.strategy = strategy},
          .children = {{.name = "a"}, {.name = "b", .restart = middle}, {.name = "c"}}};
}

TEST(Supervisor, StartsEachChildOnceTheLastHasStartedAndStopsInReverse) {
  Tree tree{three_children(Strategy::one_for_one)};
  tree.slow = {"b"};
  EXPECT_EQ(tree.drive(), "+a+b");
  tree.supervisor.started(tree.id("b"));
  EXPECT_EQ(tree.drive(), "+c");
  tree.supervisor.stop();
  EXPECT_EQ(tree.drive(), "-c-b");
  EXPECT_FALSE(tree.supervisor.is_over());
  EXPECT_EQ(tree.end("b"), "-a");
  EXPECT_TRUE(tree.supervisor.is_over());
  EXPECT_FALSE(tree.supervisor.has_given_up());
}

TEST(Supervisor, RestartsWhomItsStrategyNames) {
  for (const auto& [strategy, story] : {std::pair{Strategy::one_for_one, "+b"},
                                        {Strategy::one_for_all, "-c-a+a+b+c"},
                                        {Strategy::rest_for_one, "-c+b+c"}}) {
    Tree tree{three_children(strategy)};
    tree.drive();
    // Siblings that are stopped do not count towards the three restarts.
    for (int i = 0; i < 3; ++i) EXPECT_EQ(tree.end("b"), story);
    EXPECT_EQ(tree.end("b"), "!-c-a");
    EXPECT_TRUE(tree.supervisor.has_given_up());
  }
}

TEST(Supervisor, RestartsByTheKindOfChild) {
  using End = Supervisor::End;
  for (const auto& [kind, end, story] : {std::tuple{Restart::permanent, End::clean, "-c+b+c"},
                                         {Restart::transient, End::clean, ""},
                                         {Restart::transient, End::failed, "-c+b+c"},
                                         {Restart::temporary, End::failed, ""}}) {
    Tree tree{three_children(Strategy::rest_for_one, kind)};
    tree.drive();
    EXPECT_EQ(tree.end("b", end), story);
  }
}

TEST(Supervisor, RunsATransientSiblingAgainButNotATemporaryOne) {
  Tree transient{three_children(Strategy::one_for_all, Restart::transient)};
  transient.drive();
  transient.end("b", Supervisor::End::clean);
  EXPECT_EQ(transient.end("a"), "-c+a+b+c");

  Tree temporary{three_children(Strategy::one_for_all, Restart::temporary)};
  temporary.drive();
  EXPECT_EQ(temporary.end("a"), "-c-b+a+c");
  EXPECT_FALSE(temporary.supervisor.has_failed());
}

TEST(Supervisor, CountsACondemnedTemporaryChildAsFailedHoweverItEnds) {
  Tree tree{three_children(Strategy::one_for_one, Restart::temporary)};
  tree.drive();
  tree.slow = {"b"};
  tree.supervisor.condemn(tree.id("b"));
  EXPECT_EQ(tree.drive(), "-b");
  EXPECT_EQ(tree.end("b", Supervisor::End::clean), "");
  EXPECT_TRUE(tree.supervisor.has_failed());
  EXPECT_FALSE(tree.supervisor.has_given_up());
}

TEST(Supervisor, EscalatesAChildThatAlwaysEndsAtOnceEvenIfItsGapsOutlastTheWindow) {
  Tree tree{{.rules = {.max_restarts = 6, .within = 2s, .backoff = 1s, .max_backoff = 10s},
             .children = {{.name = "a"}}}};
  tree.drive();
  for (const Duration gap : {1s, 2s, 4s, 8s, 10s, 10s}) {
    const Instant ended = tree.now;
    EXPECT_EQ(tree.end("a"), "+a");
    EXPECT_EQ(tree.now - ended, gap);
  }
  EXPECT_EQ(tree.end("a"), "!");
}

TEST(Supervisor, ForgetsRestartsThatAreFarApart) {
  Tree tree{{.rules = {.max_restarts = 1}, .children = {{.name = "a"}}}};
  tree.drive();
  for (int i = 0; i < 100; ++i) {
    const Instant ended = tree.now += 60s;
    EXPECT_EQ(tree.end("a"), "+a");
    EXPECT_EQ(tree.now - ended, 200ms);
  }
  tree.now += 59s;
  EXPECT_EQ(tree.end("a"), "!");
}

TEST(Supervisor, NeverForgetsRestartsThatLedToNoHealthyRun) {
  for (const bool starts : {false, true}) {
    Tree tree{{.name = "root",
               .rules = {.max_restarts = 1},
               .children = {{.name = "inner", .children = {{.name = "a"}}}}}};
    tree.slow = {"a"};
    tree.drive();
    const auto fail_after_an_hour = [&] {
      if (starts) tree.supervisor.started(tree.id("a"), Supervisor::Health::unproven);
      tree.drive();
      tree.now += 1h;
      return tree.end("a");
    };
    for (const std::string outcome : {"!inner+a", "!inner!root"}) {
      for (const Duration gap : {200ms, 400ms, 800ms}) {
        const Instant ended = tree.now + 1h;
        EXPECT_EQ(fail_after_an_hour(), "+a");
        EXPECT_EQ(tree.now - ended, gap);
      }
      EXPECT_EQ(fail_after_an_hour(), outcome);
    }
  }
}

TEST(Supervisor, ForgetsThemOnceARunIsHealthy) {
  Tree tree{{.children = {{.name = "a"}}}};
  tree.slow = {"a"};
  tree.drive();
  for (int i = 0; i < 10; ++i) {
    if (i % 3 == 0) tree.supervisor.started(tree.id("a"));
    tree.now += 1h;
    EXPECT_EQ(tree.end("a"), "+a");
  }
}

TEST(Supervisor, HandsItsFailureToItsParentWhichStartsItAfresh) {
  const ChildSettings inner{
      .name = "inner", .rules = {.max_restarts = 1}, .children = {{.name = "x"}, {.name = "y"}}};
  Tree tree{{.name = "root",
             .rules = {.strategy = Strategy::rest_for_one, .max_restarts = 1},
             .children = {{.name = "a"}, inner, {.name = "c"}}}};
  EXPECT_EQ(tree.drive(), "+a+x+y+c");
  EXPECT_EQ(tree.end("x"), "+x");
  EXPECT_EQ(tree.end("x"), "!inner-y-c+x+y+c");
  EXPECT_EQ(tree.end("y"), "+y");
  EXPECT_EQ(tree.end("y"), "!inner-x!root-c-a");
  EXPECT_TRUE(tree.supervisor.is_over() && tree.supervisor.has_given_up());
}

TEST(Supervisor, TakesEvenTheCleanEndOfACondemnedChildForAFailure) {
  Tree tree{three_children(Strategy::one_for_one, Restart::transient)};
  tree.drive();
  tree.slow = {"b"};
  tree.supervisor.condemn(tree.id("b"));
  EXPECT_EQ(tree.drive(), "-b");
  EXPECT_EQ(tree.end("c"), "+c");  // a sibling does not wait for it
  EXPECT_EQ(tree.end("b", Supervisor::End::clean), "+b");
}

TEST(Supervisor, StartsNothingAfterAStopInAGap) {
  Tree tree{three_children(Strategy::one_for_one)};
  tree.drive();
  tree.supervisor.ended(tree.id("b"), Supervisor::End::failed, tree.now);
  EXPECT_EQ(tree.drive(), "");
  tree.supervisor.stop();
  EXPECT_EQ(tree.settle(), "-c-a");
}

TEST(Supervisor, IsOverWhenEveryChildHasFinished) {
  Tree tree{{.children = {{.name = "a", .restart = Restart::temporary}}}};
  EXPECT_FALSE(tree.supervisor.is_over());
  tree.drive();
  tree.end("a");
  EXPECT_TRUE(tree.supervisor.is_over());
}

TEST(Supervisor, RefusesRulesThatCannotWork) {
  EXPECT_THROW(Supervisor{ChildSettings{}}, std::invalid_argument);
  EXPECT_THROW((Supervisor{{.rules = {.within = 0s}, .children = {{.name = "a"}}}}), std::invalid_argument);
}

}  // namespace
}  // namespace ballast::test

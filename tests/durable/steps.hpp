#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "ballast/durable/keys/steps.hpp"
#include "fixture.hpp"

namespace ballast::test {

/// A database with Ballast's tables, and one owner that lives.
class WithTables : public OnEachStore {
 protected:
  WithTables() {
    durable::install_schema(db.connection());
    db.run("INSERT INTO ballast_owners VALUES (1, {now} + 3600000)");
  }

  /// Runs steps of one kind in one transaction, and returns their results.
  template <durable::Step S>
  auto together(std::vector<S> steps) {
    std::vector<S*> group;
    group.reserve(steps.size());
    for (S& step : steps) group.push_back(&step);
    db.connection().begin(sql::Access::write);
    S::run(db.connection(), group);
    db.connection().commit();
    std::vector<decltype(S::result)> results;
    results.reserve(steps.size());
    for (S& step : steps) results.push_back(std::move(step.result));
    return results;
  }

  template <durable::Step S>
  auto alone(S step) {
    return together<S>({std::move(step)}).front();
  }
};

inline durable::KeyUse use_of(std::string key, durable::KeyRules rules = {}) {
  return {.name = {.service = "pay", .key = std::move(key)}, .summary = "POST /pay", .rules = rules};
}

inline durable::SharedRun run_of(durable::KeyUse use, std::int64_t owner = 1) {
  return std::make_shared<durable::KeyRun>(durable::KeyRun{.use = std::move(use), .owner = owner});
}

}  // namespace ballast::test

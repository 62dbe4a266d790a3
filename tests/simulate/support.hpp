#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "ballast/tools/simulate/run.hpp"
#include "ballast/tools/simulate/scenario.hpp"

namespace ballast::tools::simulate {

inline std::string problems_of(const Loaded& loaded) {
  std::string text;
  for (const auto& problem : loaded ? std::vector<config::Problem>{} : loaded.error())
    text += to_string(problem) + '\n';
  return text;
}

/// A scenario, and the results of all its variants.
struct Played {
  explicit Played(Loaded loaded) {
    if (!loaded) throw std::runtime_error{problems_of(loaded)};
    scenario = std::move(*loaded);
    for (const Plan& plan : scenario.variants) results.push_back(run(plan, scenario.seed));
  }
  explicit Played(const char* text) : Played{parse(text, "scenario.yaml")} {}

  [[nodiscard]] const LinkResult& link(std::string_view name, std::size_t variant = 0) const {
    for (const LinkResult& one : results.at(variant).links) {
      if (one.link->name == name) return one;
    }
    throw std::out_of_range{std::string{name}};
  }

  Scenario scenario;
  std::vector<Result> results;
};

inline void expect_to_hold(const Played& played) {
  for (const Result& result : played.results) {
    EXPECT_FALSE(result.findings.empty()) << result.plan->setting.name;
    for (const auto& [expectation, value, holds] : result.findings) {
      EXPECT_TRUE(holds) << result.plan->setting.name << ", line " << expectation->line << ": "
                         << kind_of(expectation->figure).name << " is " << value.value_or(-1) << ", not "
                         << expectation->bounds.text;
    }
  }
}

inline void expect_to_hold(const char* scenario) { expect_to_hold(Played{scenario}); }

}  // namespace ballast::tools::simulate

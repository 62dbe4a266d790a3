#include <fmt/format.h>

#include "ballast/tools/drill/output.hpp"

namespace ballast::tools::drill {
namespace {

/// XML cannot hold control characters even as references, so those are spelt out first.
std::string attribute(std::string_view text) {
  std::string quoted;
  for (const char letter : config::visible(text)) {
    const bool is_markup = std::string_view{"&<>\""}.contains(letter);
    quoted += is_markup ? fmt::format("&#{};", int{letter}) : std::string{letter};
  }
  return '"' + quoted + '"';
}

std::string test_case(std::string_view group, std::string_view name, std::string_view content) {
  return fmt::format("    <testcase classname={} name={}>{}</testcase>\n", attribute(group), attribute(name),
                     content);
}

}  // namespace

std::string to_junit(const Plan& plan, const Result& result) {
  std::string cases;
  std::size_t tests = result.skipped.size();
  std::size_t failures = 0;
  for (const Phase& phase : result.phases) {
    for (const auto& [holds, subject, expected, found] : phase.findings) {
      ++tests;
      failures += holds ? 0 : 1;
      // Without the measured steady value, so that a case has the same name in every run.
      const std::string name = subject + ": " + expected.substr(0, expected.find(" (steady: "));
      const std::string message = attribute(fmt::format("expected {}; found {}", expected, found));
      cases += test_case(phase.name, name, holds ? "" : fmt::format("<failure message={}/>", message));
    }
  }
  for (const Stage* stage : result.skipped)
    cases += test_case(stage->name, describe(*stage), R"(<skipped message="not reached"/>)");
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name={} tests="{}" failures="{}" errors="0" skipped="{}" time="{:.3f}">
{}  </testsuite>
</testsuites>
)",
                     attribute(plan.title), tests, failures, result.skipped.size(),
                     result.time_of(result.phases.back().seen.to), cases);
}

}  // namespace ballast::tools::drill

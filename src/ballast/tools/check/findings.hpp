#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "ballast/tools/check/budget.hpp"

namespace ballast::tools::check {

enum class Kind : std::uint8_t {
  retries_overrun,
  inner_timeout,
  unbudgeted_retries,
  stacked_retries,
  attempts_overridden,
  duplicate_writes,
  short_key_retention,
  no_jitter,
  few_samples,
  slow_call_never_fires,
  weak_without_fallback,
  dependent_fallback,
  cycle,
};

/// In the order of `Kind`. Users' files hold these names, so none may change.
inline constexpr auto kind_names = std::to_array<std::string_view>(
    {"retries-overrun", "inner-timeout", "unbudgeted-retries", "stacked-retries", "attempts-overridden",
     "duplicate-writes", "short-key-retention", "no-jitter", "few-samples", "slow-call-never-fires",
     "weak-without-fallback", "dependent-fallback", "cycle"});

[[nodiscard]] constexpr std::string_view name_of(Kind kind) {
  return kind_names.at(static_cast<std::size_t>(kind));
}

struct Finding {
  Kind kind{};
  /// In the hop's file.
  int line = 0;
  std::string reason{};
  std::string mend{};
  const Hop* hop = nullptr;
  const Level* level = nullptr;
  /// Null unless it is waived.
  const config::Waiver* waiver = nullptr;
};

/// The innermost waiver that applies, or null.
[[nodiscard]] const config::Waiver* waiver_of(Kind kind, const config::Rules& rules);

class Findings {
 public:
  /// What a route only inherits from a level that has the same finding is not told again.
  void add(const Hop& hop, const Level& level, Finding finding);

  /// By file and line.
  [[nodiscard]] std::vector<Finding> sorted() &&;

 private:
  std::vector<Finding> found_;
  std::set<std::tuple<const Hop*, int, std::string, bool>> told_;
};

// Each of these leaves alone whatever only follows from defaults.
void find_in_time(const System& system, std::span<const Limit> limits, Findings& findings);
void find_in_retries(const System& system, Findings& findings);
void find_in_writes(const System& system, Findings& findings);
void find_in_graph(const System& system, Findings& findings);

}  // namespace ballast::tools::check

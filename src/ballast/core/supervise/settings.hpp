#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/core/detect/check_record.hpp"
#include "ballast/core/settings.hpp"

namespace ballast {

/// Who is restarted with a child: nobody, all its siblings, or those listed after it.
enum class Strategy : std::uint8_t { one_for_one, one_for_all, rest_for_one };

/// When a child is restarted: always, only after a failure, or never.
enum class Restart : std::uint8_t { permanent, transient, temporary };

/// How a supervisor treats its children.
struct SupervisionRules {
  Strategy strategy = Strategy::one_for_one;
  /// It gives up rather than restart more often than this `within` a span, of which the gaps are no part.
  std::uint32_t max_restarts = 3;
  Duration within = std::chrono::seconds{60};
  /// The gap before a restart. It doubles for each restart of the same child within that span.
  Duration backoff = std::chrono::milliseconds{200};
  Duration max_backoff = std::chrono::seconds{30};

  bool operator==(const SupervisionRules&) const = default;
};

/// A worker, or with `children` a supervisor.
struct ChildSettings {
  std::string name{};
  Restart restart = Restart::permanent;
  SupervisionRules rules{};
  std::vector<ChildSettings> children{};
};

enum class ProbeRole : std::uint8_t { startup, liveness, readiness };

inline constexpr std::array probe_roles{ProbeRole::startup, ProbeRole::liveness, ProbeRole::readiness};

[[nodiscard]] constexpr std::string_view name_of(ProbeRole role) {
  constexpr std::array<std::string_view, 3> names{"startup", "liveness", "readiness"};
  return names.at(static_cast<std::size_t>(role));
}

struct ProbeRules {
  /// From the child's launch to the first probe.
  Duration delay{};
  /// From the start of one probe to the start of the next. They never overlap.
  Duration interval = std::chrono::seconds{10};
  CheckRule thresholds{.failures = 3, .successes = 1};

  bool operator==(const ProbeRules&) const = default;
};

struct VitalsSettings {
  std::optional<ProbeRules> startup{};
  std::optional<ProbeRules> liveness{};
  std::optional<ProbeRules> readiness{};
};

[[nodiscard]] std::vector<Flaw> flaws_in(const SupervisionRules& rules);
[[nodiscard]] std::vector<Flaw> flaws_in(const ProbeRules& rules, ProbeRole role);

}  // namespace ballast

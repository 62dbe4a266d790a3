#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/core/event.hpp"
#include "ballast/core/pinned.hpp"
#include "ballast/core/stats/meter.hpp"

namespace ballast::sidecar {

/// Something that a policy decided, once or many times running.
struct Decision {
  std::string policy{};
  std::string_view kind{};
  std::string_view cause{};
  std::string endpoint{};
  /// Those that opened a breaker.
  std::optional<Results> results{};
  std::uint64_t count = 1;
  /// It happened between these.
  Instant first{};
  Instant last{};
};

/// The recent decisions of all policies, for the dashboard. It outlives reloads.
///
/// Changes of state are rare, and retries have a budget, so those are heard as they happen. What can befall
/// every call is read off the counters when somebody looks, so that no call waits for a lock here.
class Decisions : Pinned {
 public:
  /// Of changes, and again of decisions about single calls, so that a flood of those cannot hide a change.
  static constexpr std::size_t capacity = 100;

  /// By the name of the policy.
  using Census = std::map<std::string, Counts>;

  /// Thread-safe.
  void hear(const Event& event);

  /// Notes what the counters have gained since the last look, or else since `started`. Gives all that is
  /// kept, the latest first. For one thread only.
  [[nodiscard]] std::vector<Decision> look(Census census, Instant started, Instant now);

 private:
  void add_gains(const Decision& span, const Counts& before, const Counts& counts);
  void add_change(Decision change);
  void add_to_run(Decision decision);

  std::mutex mutex_;
  std::deque<Decision> changes_;
  std::deque<Decision> runs_;

  Census last_census_;
  std::optional<Instant> last_look_;
};

}  // namespace ballast::sidecar

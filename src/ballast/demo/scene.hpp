#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "ballast/core/time.hpp"

namespace ballast::demo {

/// How long the caller waits for a reply, with Ballast and without.
inline constexpr std::chrono::seconds caller_timeout{1};

/// What a replica's reaction to a request may depend on.
struct Moment {
  double progress = 0;  ///< The share of the scene that has passed.
  double luck = 0;      ///< Drawn from [0, 1) for each request.
};

struct Reaction {
  unsigned status = 200;
  Duration work = std::chrono::milliseconds{5};
};

/// How one copy of the sample service behaves.
struct Replica {
  Reaction (*react)(Moment) = [](Moment) { return Reaction{}; };
  /// With a limit, requests queue for a worker, which does the work even if the caller has left.
  std::optional<std::size_t> workers{};
  /// It refuses connections.
  bool dead = false;
};

/// One way in which a dependency breaks, and what Ballast is told to do about it.
struct Scene {
  std::string_view name;
  std::string_view title;
  std::string_view trouble;
  std::vector<Replica> replicas;
  double calls_per_second = 200;
  /// Above 1, other services stand between the caller and the replicas, and each hop has its own sidecar.
  unsigned hops = 1;
  /// What each plain client makes on the side without Ballast.
  unsigned plain_attempts = 1;
  /// With a value, the calls are payments, each with an Idempotency-Key, and this share of the replies is
  /// lost on the way to the caller. The caller then makes `plain_attempts` on both sides.
  std::optional<double> lost_receipts{};
  /// Lines of YAML that follow the dependency's addresses in the sidecar's file.
  std::vector<std::string_view> policy;
  /// How to read the result. It states no figure, since those are measured.
  std::string_view remark;
};

/// In the order in which they are played.
[[nodiscard]] const std::vector<Scene>& all_scenes();

}  // namespace ballast::demo

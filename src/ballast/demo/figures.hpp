#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ballast/core/time.hpp"
#include "ballast/demo/scene.hpp"

namespace ballast::demo {

enum class Ending : std::uint8_t {
  succeeded,  ///< The dependency itself answered 200 in time.
  degraded,   ///< A fallback answered in its place.
  failed,
};

/// What one side of a scene has measured. Shares and percentiles need at least one call.
struct Figures {
  struct Call {
    Ending ending;
    Duration latency;
  };

  std::vector<Call> calls;
  /// The requests that reached the dependency.
  std::size_t requests = 0;
  /// The payments that reached it more than once.
  std::size_t charged_again = 0;

  [[nodiscard]] std::size_t count(Ending ending) const;
  [[nodiscard]] double share(Ending ending) const { return per_call(count(ending)); }
  [[nodiscard]] double load() const { return per_call(requests); }

  /// By nearest rank, over all calls however they ended.
  [[nodiscard]] double percentile_ms(std::size_t percent) const;

 private:
  [[nodiscard]] double per_call(std::size_t amount) const;
};

struct Comparison {
  const Scene* scene = nullptr;
  Figures without;
  Figures with;
};

}  // namespace ballast::demo

#pragma once

#include <functional>
#include <memory>

#include "ballast/library/drive/remote.hpp"
#include "ballast/library/pool/workers.hpp"

namespace ballast::detail {

/// How an attempt on the pool ended.
struct Landing {
  Outcome outcome{};
  /// Makes the attempt's reply the call's. It runs on the calling thread, if at all.
  std::move_only_function<void()> adopt{};
};

/// Makes one attempt, on a thread of the pool. It must own all that it uses there.
using PoolWork = std::function<Landing(const Attempt&)>;

/// Drives one Call to its end on this thread, making the attempts on `workers`.
[[nodiscard]] Ending drive(std::shared_ptr<PolicyState> policy, const Terms& terms, bool can_fall_back,
                           Workers& workers, PoolWork work);

}  // namespace ballast::detail

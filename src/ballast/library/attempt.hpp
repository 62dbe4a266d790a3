#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string_view>

#include "ballast/core/call.hpp"
#include "ballast/library/time/clock.hpp"

namespace ballast {

/// What a callee is told about the attempt that it makes. It is valid until that attempt ends.
class Attempt : Pinned {
 public:
  struct Endpoint {
    std::string_view name;  ///< Empty if the policy has no endpoints.
    std::uint32_t index = 0;
  };

  /// Who fires the stop token at the deadline.
  enum class Watch : std::uint8_t { alarm, driver };

  Attempt(const AttemptPlan& plan, const PolicySettings& settings, const Clock& clock,
          const std::stop_token& stop, Watch watch)
      : number{plan.number},
        deadline{plan.deadline},
        connect_deadline{plan.connect_deadline},
        endpoint{.name = settings.endpoints.empty() ? std::string_view{} : settings.endpoints[plan.endpoint],
                 .index = plan.endpoint},
        clock_{clock},
        stop_{stop},
        watch_{watch} {}

  /// From 1.
  const std::uint32_t number;
  const Instant deadline;
  const Instant connect_deadline;
  const Endpoint endpoint;

  /// Zero once the deadline has passed, and `forever` if there is none.
  [[nodiscard]] Duration time_left() const { return between(clock_.now(), deadline); }

  /// Fires at the deadline, or when the caller no longer wants the result. Its callbacks must be quick.
  [[nodiscard]] std::stop_token stop_token() const;

 private:
  struct Fuse;
  struct Defuse {
    void operator()(Fuse* fuse) const;
  };

  const Clock& clock_;
  const std::stop_token& stop_;
  const Watch watch_;
  mutable std::once_flag lit_;
  mutable std::unique_ptr<Fuse, Defuse> fuse_;
};

}  // namespace ballast

#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string_view>

#include "ballast/context/tie.hpp"
#include "ballast/core/call.hpp"
#include "ballast/library/context.hpp"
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

  /// Of the attempt that `call` has just started in `slot`.
  [[gnu::always_inline]] Attempt(const Call& call, std::size_t slot, const PolicySettings& settings,
                                 const Clock& clock, const std::stop_token& stop, Watch watch)
      : number{call.plan(slot).number},
        deadline{call.plan(slot).deadline},
        connect_deadline{call.plan(slot).connect_deadline},
        endpoint{endpoint_at(settings, call.plan(slot).endpoint)},
        clock_{clock},
        stop_{stop},
        watch_{watch},
        role_{call.plan(slot).role},
        priority_{call.priority()},
        retries_lent_{call.plan(slot).retries_lent} {
    if (call.plan(slot).is_tied()) [[unlikely]] {
      const Tie tie = call.tie(slot);
      tie_ = {.id = tie.id,
              .follower = role_ == AttemptPlan::Role::tie_follower,
              .twin = endpoint_at(settings, tie.twin_endpoint).name};
    }
  }

  /// From 1.
  const std::uint32_t number;
  const Instant deadline;
  const Instant connect_deadline;
  const Endpoint endpoint;

  /// Zero once the deadline has passed, and `forever` if there is none.
  [[nodiscard]] Duration time_left() const { return between(clock_.now(), deadline); }

  /// Fires at the deadline, or when the caller no longer wants the result. Its callbacks must be quick.
  [[nodiscard]] std::stop_token stop_token() const;

  /// Whether it runs beside an earlier attempt.
  [[nodiscard]] bool is_hedge() const {
    return role_ == AttemptPlan::Role::hedge || role_ == AttemptPlan::Role::tie_follower;
  }

  /// What this attempt hands on, for calls that the callee makes through other policies.
  [[nodiscard]] Context context() const {
    return {.deadline = deadline, .retries = retries_lent_, .priority = priority_};
  }

  /// Writes its context, and its tie if it has one, for a request to another service. `baggage` is the
  /// value that the request would otherwise carry.
  void write_headers(const HeaderWriter& header, std::string_view baggage = {}) const;

 private:
  static Endpoint endpoint_at(const PolicySettings& settings, std::uint32_t index) {
    return {.name = settings.endpoints.empty() ? std::string_view{} : settings.endpoints[index],
            .index = index};
  }

  struct Fuse;
  struct Defuse {
    void operator()(Fuse* fuse) const;
  };

  const Clock& clock_;
  const std::stop_token& stop_;
  const Watch watch_;
  const AttemptPlan::Role role_;
  const Priority priority_;
  const std::uint8_t retries_lent_;
  std::optional<context::TieValue> tie_;
  mutable std::once_flag lit_;
  mutable std::unique_ptr<Fuse, Defuse> fuse_;
};

}  // namespace ballast

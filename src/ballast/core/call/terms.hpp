#pragma once

#include <cstdint>
#include <optional>

#include "ballast/core/outcome.hpp"
#include "ballast/core/priority.hpp"
#include "ballast/core/tenants/tenant.hpp"

// What a driver tells a `Call`, and what it is told.

namespace ballast {

struct CallTerms {
  Safety safety = Safety::write;
  alignas(2) Priority priority = Priority::normal;
  /// The retries that the hops above have left. No value makes this the first hop.
  std::optional<std::uint8_t> retries{};
  /// Otherwise `retries` can only lower what a first hop would have.
  bool trusts_retries = true;
  /// The driver can run two attempts at once, and can let one run on past a limit.
  bool may_overlap = false;
  /// A fallback could take the call, so an operator may send it there.
  bool has_fallback = false;
  /// `deadline` is the timeout of a hop above, and pauses whenever ours does.
  bool deadline_pauses = false;
  /// The caller's own deadline, which can only shorten the policy's timeout.
  Instant deadline = never;
  Tenant tenant{};
};

/// What a driver needs to know to make one attempt.
struct AttemptPlan {
  enum class Role : std::uint8_t {
    alone,
    hedge,
    // Two copies that start together, of which the first to leave its queue cancels the other.
    tie_leader,
    tie_follower,
  };

  /// From 1. It names the attempt in events.
  std::uint32_t number = 0;
  /// An index into the settings' `endpoints`; zero if there are none.
  std::uint32_t endpoint = 0;
  Instant deadline{};
  Instant connect_deadline{};
  /// This endpoint has failed the call before, perhaps because of the connection.
  bool fresh_connection = false;
  Role role = Role::alone;
  /// The retries that the hops below may make.
  std::uint8_t retries_lent = 0;

  [[nodiscard]] bool is_tied() const { return role >= Role::tie_leader; }
};

/// What each of two tied attempts tells its endpoint.
struct Tie {
  /// The same for both, and hard to guess.
  std::uint64_t id = 0;
  std::uint32_t twin_endpoint = 0;
};

enum class Quality : std::uint8_t {
  full,
  degraded,  ///< The endpoint answered from a fallback of its own, so another endpoint is the better choice.
};

struct Action {
  enum class Kind : std::uint8_t {
    wait,            ///< Nothing to do until an event, the waker or `next_wake()`.
    start_attempt,   ///< Start `plan(slot)`.
    cancel_attempt,  ///< Ask the attempt in `slot` to stop. Its result is no longer wanted.
    finish,          ///< Answer the caller from `ending()`, or from a fallback. Comes exactly once.
  };

  Kind kind = Kind::wait;
  /// Below `Call::slots`. Attempts that run at the same time have different slots.
  std::uint8_t slot = 0;
};

}  // namespace ballast

#pragma once

#include <cstdint>
#include <optional>

#include "ballast/core/outcome.hpp"
#include "ballast/core/priority.hpp"
#include "ballast/core/tenants/tenant.hpp"
#include "ballast/tools/simulate/world/agenda.hpp"

// Requests and replies, with as much of them as a sidecar looks at.

namespace ballast::tools::simulate {

class Replica;
struct Stop;

/// What every request that one user's request causes has in common.
struct Origin {
  Tenant tenant{};
  /// Which of the load's things it asks for.
  std::uint32_t item = 0;
  /// A bit for each window that it counts in.
  std::uint16_t windows = 0;
};

/// Our member of `baggage`.
struct Baggage {
  Duration left = forever;
  /// The deadline that the replica's own `inbound` keeps under a ticket.
  Instant ticket = never;
  std::optional<std::uint8_t> retries{};
  Priority priority = Priority::normal;
};

struct Reply {
  /// None came if this is zero, and `reason` says why.
  unsigned status = 200;
  /// `Ballast-Reason`, unless it is `ok`. A tied copy whose twin started first says `cancelled`.
  Reason reason = Reason::ok;
  Executed executed = Executed::maybe;
  /// It has `Ballast-Degraded`.
  bool degraded = false;
  /// Somewhere below, a fallback answered or a call was done without. No sidecar sees this.
  bool lacking = false;
  Duration retry_after{};

  [[nodiscard]] static Reply none(Reason why) { return {.status = 0, .reason = why}; }
  [[nodiscard]] bool is_good() const { return status != 0 && status < 400; }
};

struct Trip;

/// One who asks, answers, or both. It hears only from the world's loop, so it is never entered twice.
class Party : public Timer {
 public:
  /// Of a trip that it began.
  virtual void hear_reply(Trip& /*trip*/) {}
  /// Of the trip that it serves.
  virtual void hear_caller_left() {}
  virtual void hear_twin_started() {}
  /// The other of its two tied trips, while that lasts.
  [[nodiscard]] virtual Trip* twin_of(const Trip& /*trip*/) { return nullptr; }

 protected:
  using Timer::Timer;
  ~Party() = default;
};

/// One request, and its reply.
struct Trip {
  enum class Tied : std::uint8_t { no, leader, follower };

  const Stop* stop = nullptr;
  Replica* replica = nullptr;
  /// Null once it has left.
  Party* asker = nullptr;
  /// Null until the request has arrived, and after it is answered.
  Party* answerer = nullptr;
  Origin origin{};
  Baggage baggage{};
  Reply reply{};
  /// For the asker's own use.
  std::uint32_t tag = 0;
  Tied tied = Tied::no;
  bool crosses_hosts = false;
  bool is_answered = false;
  /// The asker, the answerer, and the messages on their way.
  std::uint8_t holders = 0;
};

}  // namespace ballast::tools::simulate

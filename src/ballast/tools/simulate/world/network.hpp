#pragma once

#include <cstdint>
#include <deque>
#include <memory>

#include "ballast/tools/simulate/world/pool.hpp"
#include "ballast/tools/simulate/world/trip.hpp"

namespace ballast::tools::simulate {

/// Carries messages: at once within a replica, and in a fixed time between hosts. So they arrive in the order
/// in which they were sent, and need no place on the agenda.
class Network : Pinned {
  struct HangUp {
    Network* network;
    void operator()(Trip* trip) const { network->hang_up(*trip); }
  };

 public:
  /// The asker's end of a trip. Dropping it before the reply tells the answerer that its caller has left.
  using Line = std::unique_ptr<Trip, HangUp>;

  Network(const Instant& now, Duration between_hosts) : now_{now}, between_hosts_{between_hosts} {}

  /// The asker fills in the rest of the request before it returns to the loop.
  [[nodiscard]] Line send(Party& asker, const Stop& stop, Replica& replica, bool crosses_hosts);

  // The answerer ends its part with one of these two.
  void answer(Trip& trip, const Reply& reply);
  void ignore(Trip& trip);

  void tell_twin_started(Trip& twin);

  /// A message within a replica waits, and time cannot pass before it is delivered.
  [[nodiscard]] bool is_busy() const { return !near_.empty(); }
  /// Of those between hosts.
  [[nodiscard]] Instant next() const { return far_.empty() ? never : far_.front().due; }

  /// Delivers the message that is due next. If that is a request, it returns it for an answerer to take.
  [[nodiscard]] Trip* deliver_next();

  [[nodiscard]] std::size_t trips() const { return trips_.size(); }

 private:
  enum class News : std::uint8_t { request, reply, caller_left, twin_started };

  struct Message {
    Instant due;
    Trip* trip;
    News news;
  };

  void post(Trip& trip, News news);
  void hang_up(Trip& trip);
  void let_go(Trip& trip);

  const Instant& now_;
  const Duration between_hosts_;
  Pool<Trip> trips_;
  std::deque<Message> near_;
  std::deque<Message> far_;
};

}  // namespace ballast::tools::simulate

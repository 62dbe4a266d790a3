#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "ballast/core/gossip/message.hpp"
#include "ballast/core/time.hpp"

namespace ballast::gossip {

/// Stops replays without a clock in common. A message counts only if it echoes a stamp that this process gave
/// out within the last `span`, and only once. So what was received need be remembered only that long, and
/// nothing that was sent to an earlier process counts at all.
class Freshness {
 public:
  Freshness(std::uint64_t boot, Duration span, std::size_t max_senders, Instant now)
      : boot_{boot}, span_{span}, max_senders_{max_senders}, born_{now}, next_sweep_{now} {}

  /// The `time` of the next message.
  [[nodiscard]] std::uint64_t next_time(Instant now);
  /// What to echo to a member. Nothing if it has to be greeted first.
  [[nodiscard]] std::optional<Stamp> echo_for(Id member, Instant now) const;
  /// Nothing if the message is fresh. A hello is stale at best.
  [[nodiscard]] std::optional<Drop> objection(const Message& message, Instant now);

 private:
  struct Sender {
    /// The highest that it has used, in order. A few are kept, since datagrams can overtake each other.
    std::vector<std::uint64_t> times;
    Instant heard;
  };
  struct Echo {
    Stamp stamp;
    Instant heard;
  };

  [[nodiscard]] std::uint64_t time_at(Instant now) const;
  /// False if it may have been received before.
  [[nodiscard]] bool note_time(const Message& message, Instant now);
  void sweep(Instant now);

  std::uint64_t boot_;
  Duration span_;
  std::size_t max_senders_;
  Instant born_;
  Instant next_sweep_;
  std::uint64_t last_time_ = 0;
  std::map<std::uint64_t, Sender> senders_;  // by boot
  std::map<Id, Echo> echoes_;
};

}  // namespace ballast::gossip

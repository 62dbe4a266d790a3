#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "ballast/core/detect/phi.hpp"
#include "ballast/core/detect/waking_clock.hpp"
#include "ballast/core/gossip/roster.hpp"
#include "ballast/core/gossip/settings.hpp"

namespace ballast::gossip {

/// Watches a few members by phi, and has others confirm a silence before it accuses anyone.
class Lookout {
 public:
  /// How many each member watches, and so how many watch it.
  static constexpr std::size_t watched = 5;

  struct Orders {
    std::vector<Id> ping{};
    /// Others are to be asked about these.
    std::vector<Id> doubt{};
    std::vector<Id> accuse{};
  };

  Lookout(Id self, const Settings& settings, Instant now)
      : self_{self}, settings_{settings}, clock_{settings.interval, now} {}

  [[nodiscard]] Orders round(const Roster& roster, Instant now);

  /// It has answered a ping.
  void heard(Id member, Instant now);
  /// Another member has reached it.
  void vouched_for(Id member);
  void denied(Id member, Id witness);

  /// Nothing for a member that is watched only by others.
  [[nodiscard]] std::optional<double> phi(Id member, Instant now) const;

 private:
  struct Inquiry {
    int rounds = 0;
    std::set<Id> deniers{};
  };
  struct Watch {
    PhiDetector detector;
    /// A round has one heartbeat, however many pings it had.
    bool awaits_beat = false;
    /// For how many more rounds another member's word is taken.
    int vouched_rounds = 0;
    std::optional<Inquiry> inquiry{};
  };

  [[nodiscard]] bool is_conclusive(const Inquiry& inquiry, std::size_t alive) const;

  Id self_;
  Settings settings_;
  WakingClock clock_;
  std::map<Id, Watch> watches_;
};

}  // namespace ballast::gossip

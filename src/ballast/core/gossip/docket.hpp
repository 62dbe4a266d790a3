#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "ballast/core/gossip/member.hpp"

namespace ballast::gossip {

/// The suspects. Nobody convicts on hearsay: each member gives a suspect time to answer the rumour, and then
/// tries to reach it itself. It counts rounds and not time, so an observer that is paused convicts nobody.
class Docket {
 public:
  struct Orders {
    std::vector<Id> summon{};
    std::vector<Id> convict{};
  };

  void open(Id suspect) {
    close(suspect);
    cases_.push_back({.suspect = suspect});
  }
  void close(Id suspect) {
    std::erase_if(cases_, [suspect](const Case& one) { return one.suspect == suspect; });
  }

  /// `respite` is the rounds before the first summons.
  [[nodiscard]] Orders round(std::size_t respite) {
    Orders orders;
    for (Case& one : cases_) {
      if (one.summonses == summonses_per_case) {
        orders.convict.push_back(one.suspect);
      } else if (++one.rounds > respite && orders.summon.size() < summonses_per_round) {
        ++one.summonses;
        orders.summon.push_back(one.suspect);
      }
    }
    for (const Id convicted : orders.convict) close(convicted);
    return orders;
  }

 private:
  static constexpr int summonses_per_case = 4;
  static constexpr std::size_t summonses_per_round = 32;

  struct Case {
    Id suspect;
    std::size_t rounds = 0;
    int summonses = 0;
  };

  std::vector<Case> cases_;  // oldest first
};

}  // namespace ballast::gossip

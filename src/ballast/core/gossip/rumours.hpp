#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "ballast/core/gossip/message.hpp"
#include "ballast/core/gossip/roster.hpp"

namespace ballast::gossip {

/// The members that there is news of. What does not fit here spreads more slowly, by comparing rosters.
class Rumours {
 public:
  void start(Id member) {
    constexpr std::size_t most = 256;
    std::erase_if(rumours_, [member](const Rumour& one) { return one.member == member; });
    rumours_.insert(rumours_.begin(), {.member = member});
    if (rumours_.size() > most) rumours_.pop_back();
  }

  [[nodiscard]] bool empty() const { return rumours_.empty(); }

  /// Fills `message` with those that were told least. Each is told `times` in all.
  void tell(Message& message, const Roster& roster, std::size_t times) {
    std::size_t size = size_of(message);
    for (Rumour& rumour : rumours_) {
      if (const Member* member = roster.find(rumour.member)) {
        size += size_of(*member);
        if (size > largest_datagram) break;
        message.news.push_back(*member);
      }
      ++rumour.told;
    }
    std::erase_if(rumours_, [times](const Rumour& one) { return one.told >= times; });
    std::ranges::stable_sort(rumours_, {}, &Rumour::told);
  }

 private:
  struct Rumour {
    Id member;
    std::size_t told = 0;
  };

  std::vector<Rumour> rumours_;
};

}  // namespace ballast::gossip

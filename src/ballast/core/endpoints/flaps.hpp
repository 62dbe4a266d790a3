#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <string>
#include <utility>

#include "ballast/core/time.hpp"

namespace ballast {

/// A member of a service, as its callers list it.
struct Listing {
  std::string zone{};
  bool ready = true;

  bool operator==(const Listing&) const = default;
};

/// By their endpoints.
using ServiceMembers = std::map<std::string, Listing>;
/// By the names that dependencies ask for.
using Services = std::map<std::string, ServiceMembers>;

/// Keeps members that come and go listed while they are away, as not ready. Each new list of endpoints needs
/// a new pipeline, which never hears how the calls in flight end. So one such member would otherwise hide all
/// timeouts from the breaker.
class Flaps {
 public:
  /// A member flaps if it is lost twice within this. It is also how long one stays listed.
  static constexpr Duration memory = std::chrono::seconds{30};

  /// What to list now that `ready` are, given what was listed `before`.
  [[nodiscard]] Services steadied(Services ready, const Services& before, Instant now) {
    std::erase_if(remembered_until_, [now](const auto& loss) { return now >= loss.second; });
    for (const auto& [service, earlier] : before) {
      const auto found = ready.find(service);
      if (found == ready.end()) continue;
      ServiceMembers& members = found->second;
      // Those that are not ready would get the calls for want of others.
      const bool has_others = !members.empty();
      for (const auto& [endpoint, listing] : earlier) {
        if (members.contains(endpoint)) continue;
        if (has_others && remembered_until_.contains({service, endpoint}))
          members[endpoint] = {.zone = listing.zone, .ready = false};
        if (listing.ready) remembered_until_[{service, endpoint}] = after(now, memory);
      }
    }
    return ready;
  }

  /// When `steadied` may give another answer for the same members.
  [[nodiscard]] Instant next_change() const {
    Instant first = never;
    for (const auto& [member, until] : remembered_until_) first = std::min(first, until);
    return first;
  }

 private:
  std::map<std::pair<std::string, std::string>, Instant> remembered_until_;  // of each member that was lost
};

}  // namespace ballast

#pragma once

#include <algorithm>
#include <utility>

#include "ballast/durable/members/registry.hpp"

namespace ballast::durable {

/// The members to go by. While a coordinator is away nobody can renew, so its first answers afterwards lack
/// members that are well. They stay until they have had time to register again.
class LastGood {
 public:
  explicit LastGood(Duration respite, Registrations known = {})
      : respite_{respite}, members_{std::move(known)} {}

  /// The coordinator has failed, or has been slow.
  void note_trouble() { was_troubled_ = true; }

  void note(Registrations listed, Instant now) {
    if (std::exchange(was_troubled_, false)) keeps_until_ = after(now, respite_);
    // Or a coordinator that keeps failing would let the set grow for ever.
    if (now < keeps_until_ && std::ssize(members_) <= most_registrations) listed.merge(members_);
    members_ = std::move(listed);
  }

  [[nodiscard]] const Registrations& members() const { return members_; }

 private:
  Duration respite_;
  Registrations members_;
  bool was_troubled_ = false;
  Instant keeps_until_ = Instant::min();
};

}  // namespace ballast::durable

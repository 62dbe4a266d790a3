#pragma once

#include <functional>
#include <string>

#include "ballast/core/pinned.hpp"

namespace ballast::net {

/// While it exists, every `Host` in the process fails to look one name up. It is for drills.
class Blackout : Pinned {
 public:
  /// `on_lookup` is told of each lookup that fails so, on the thread that made it.
  Blackout(std::string name, std::function<void()> on_lookup);
  ~Blackout();

  /// Whether a lookup of `name` that has just ended is to fail.
  [[nodiscard]] static bool spoils(const std::string& name);

 private:
  const std::string name_;
  const std::function<void()> on_lookup_;
};

}  // namespace ballast::net

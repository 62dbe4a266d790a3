#pragma once

#include <vector>

#include "ballast/core/gossip/member.hpp"
#include "ballast/sidecar/setup/sockets.hpp"

// What a process knows of the members, for the one that takes over from it: a file in memory, which is lent
// as a socket is.

namespace ballast::sidecar {

struct Bequest {
  bool was_ready = false;
  std::vector<gossip::Member> members{};
};

/// Empty if no such file can be had.
[[nodiscard]] Sockets write_bequest(Bequest bequest);
/// Blank unless `lent` is one.
[[nodiscard]] Bequest read_bequest(const Sockets& lent);

}  // namespace ballast::sidecar

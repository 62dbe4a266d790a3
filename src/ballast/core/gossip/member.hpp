#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "ballast/core/random.hpp"

namespace ballast::gossip {

// With these, a datagram has room for three members.
inline constexpr std::size_t longest_name = 64;
inline constexpr std::size_t longest_offer = 255;

/// Of two reports on one incarnation, that with the later state holds.
enum class State : std::uint8_t { alive, suspect, dead, left };

inline constexpr auto state_names = std::to_array<std::string_view>({"alive", "suspect", "dead", "left"});

[[nodiscard]] constexpr std::string_view name_of(State state) {
  return state_names.at(std::to_underlying(state));
}

/// What a member serves. One that only calls others has no endpoint.
struct Offer {
  std::string service{};
  std::string endpoint{};
  std::string zone{};
  bool ready = false;

  [[nodiscard]] std::size_t size() const { return service.size() + endpoint.size() + zone.size(); }
  bool operator==(const Offer&) const = default;
};

struct Member {
  /// The address at which the others reach its gossip.
  std::string name{};
  /// Tells its processes apart. It is random, so it does not say which is the later.
  std::uint64_t boot = 0;
  /// Only the member raises it: to change its offer, and to outbid whatever else is said of its name. An
  /// earlier boot can no longer bid, so the later one wins without a clock.
  std::uint32_t incarnation = 0;
  State state = State::alive;
  Offer offer{};

  /// A suspect keeps its traffic until it is convicted.
  [[nodiscard]] bool is_present() const { return state <= State::suspect; }
  [[nodiscard]] bool serves() const { return is_present() && offer.ready; }
  bool operator==(const Member&) const = default;
};

/// A hash of a member's name, which is the same on every platform.
using Id = std::uint64_t;

[[nodiscard]] constexpr Id id_of(std::string_view name) {
  std::uint64_t sum = 0xcbf29ce484222325U;
  for (const char letter : name) sum = (sum ^ static_cast<unsigned char>(letter)) * 0x100000001b3U;
  return Random{sum}.bits();
}

}  // namespace ballast::gossip

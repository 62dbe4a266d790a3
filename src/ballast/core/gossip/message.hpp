#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ballast/core/gossip/member.hpp"
#include "ballast/core/gossip/seal.hpp"

namespace ballast::gossip {

/// It passes any network that carries IPv6 in one piece.
inline constexpr std::size_t largest_datagram = 1200;

enum class Kind : std::uint8_t {
  hello,    ///< Asks for a stamp to echo.
  welcome,  ///< Gives one.
  ping,
  ack,
  gossip,   ///< Rumours, and a digest of the sender's roster.
  answer,   ///< The same in return.
  compare,  ///< Digests of the roster's parts, once those of the whole have differed.
  page,     ///< Members of the parts that differ.
  ask,      ///< Can you reach the subject?
  vouch,
  deny,
};

/// What a message is for.
struct Errand {
  Kind kind = Kind::ping;
  /// A member's name, for `ask`, `vouch` and `deny`.
  std::string subject{};
};

/// A moment on one process's clock. Nobody compares it with their own.
struct Stamp {
  std::uint64_t boot = 0;
  std::uint64_t time = 0;
};

struct Message {
  Errand errand{};
  /// In a hello and its welcome, the kind that is to follow. So neither side has to remember the greeting.
  Kind intent = Kind::ping;
  Member sender{};
  /// On the sender's clock, and higher in each message.
  std::uint64_t time = 0;
  /// A recent stamp of the receiver's, which shows that the message is for this process, and is not old.
  Stamp echo{};
  std::vector<std::uint32_t> digests{};
  std::vector<Member> news{};
};

/// Why a datagram was dropped.
enum class Drop : std::uint8_t {
  malformed,
  forged,    ///< No key of ours has sealed it.
  replayed,  ///< It has been received before.
  stale,     ///< It is old, or was made for another process.
  overflow,  ///< A table was full.
};

inline constexpr auto drop_names =
    std::to_array<std::string_view>({"malformed", "forged", "replayed", "stale", "overflow"});

// The bytes that each takes in a datagram.
[[nodiscard]] std::size_t size_of(const Member& member);
[[nodiscard]] std::size_t size_of(const Message& message);

[[nodiscard]] std::string seal_message(const Message& message, const Seal& seal);
/// Nothing is read before the seal is checked.
[[nodiscard]] std::expected<Message, Drop> open_message(std::string_view datagram, const Seal& seal);

// For handing members to another process by a way that is trusted.
[[nodiscard]] std::string pack_members(std::span<const Member> members);
[[nodiscard]] std::optional<std::vector<Member>> unpack_members(std::string_view bytes);

}  // namespace ballast::gossip

#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <ranges>
#include <span>
#include <vector>

#include "ballast/core/gossip/member.hpp"

namespace ballast::gossip {

/// The members that one member knows, itself included. Nothing that a round needs of it walks them all.
class Roster {
 public:
  static constexpr std::size_t parts = 64;

  explicit Roster(std::size_t limit) : limit_{limit} {}

  /// Null if it is not known.
  [[nodiscard]] const Member* find(Id id) const;
  /// Adds or replaces it. If there is no room, one that has gone is forgotten early; false if none has.
  bool put(const Member& member, Instant now);
  void forget_those_gone_for(Duration memory, Instant now);

  [[nodiscard]] auto members() const { return members_ | std::views::values; }
  /// Rises with every change.
  [[nodiscard]] std::uint64_t version() const { return version_; }

  // These three leave suspects out. The last two also leave out `self`.
  [[nodiscard]] std::size_t alive() const { return ring_.size(); }
  /// Those that follow it on a ring. Where all know the same members, each is followed by as many.
  [[nodiscard]] std::vector<Id> successors(Id self, std::size_t count) const;
  [[nodiscard]] std::vector<Id> sample(Id self, std::size_t count, Random& random) const;

  // Digests cover the members that are present, since each forgets the others at a time of its own.
  [[nodiscard]] std::uint32_t digest() const;
  [[nodiscard]] std::span<const std::uint32_t, parts> digests() const { return digests_; }
  /// All that are known in one part, the gone included.
  [[nodiscard]] std::vector<Member> part(std::size_t index) const;

 private:
  /// Enters it in the digests and the ring, or takes it out again.
  void toggle(Id id, const Member& member);

  std::size_t limit_;
  std::map<Id, Member> members_;
  std::map<Id, Instant> gone_since_;
  std::vector<Id> ring_;  // sorted
  std::array<std::uint32_t, parts> digests_{};
  std::uint64_t version_ = 0;
};

}  // namespace ballast::gossip

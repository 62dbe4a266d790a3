#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace ballast::gossip {

/// Proves that a datagram comes from a holder of the group's key. The core has no cryptography, so the driver
/// brings it: an HMAC, cut to the size of a tag.
class Seal {
 public:
  using Tag = std::array<char, 16>;

  [[nodiscard]] virtual Tag tag_for(std::string_view bytes) const = 0;
  /// It must take the same time wherever a wrong tag differs.
  [[nodiscard]] virtual bool accepts(std::string_view bytes, const Tag& tag) const = 0;

 protected:
  ~Seal() = default;
};

}  // namespace ballast::gossip

#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ballast/sql/value.hpp"

namespace ballast::durable {

/// 128 bits that nobody can guess or collide with: half of a SHA-256 hash, or random.
struct Digest {
  /// Different lists give different digests, even if their parts join to the same text.
  [[nodiscard]] static Digest of(std::span<const std::string_view> parts);
  [[nodiscard]] static Digest of(std::initializer_list<std::string_view> parts) {
    return of(std::span{parts});
  }
  [[nodiscard]] static Digest random();
  /// Of what `view()` gave.
  [[nodiscard]] static Digest from_bytes(std::string_view stored);
  [[nodiscard]] static std::optional<Digest> from_hex(std::string_view text);

  [[nodiscard]] std::string_view view() const { return {bytes.data(), bytes.size()}; }
  [[nodiscard]] sql::Bytes value() const { return {view()}; }
  [[nodiscard]] std::string hex() const;

  auto operator<=>(const Digest&) const = default;

  std::array<char, 16> bytes{};
};

/// Positive, and as good as unique.
[[nodiscard]] std::int64_t random_number();

}  // namespace ballast::durable

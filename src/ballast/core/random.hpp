#pragma once

#include <cstdint>

#include "ballast/core/time.hpp"

namespace ballast {

/// The SplitMix64 generator: one word of state, and the same draws from a seed on every platform, which
/// the standard distributions do not promise. It is for jitter and sampling, not for secrets.
class Random {
 public:
  constexpr explicit Random(std::uint64_t seed) : state_{seed} {}

  constexpr std::uint64_t bits() {
    std::uint64_t word = state_ += 0x9e3779b97f4a7c15U;
    word = (word ^ (word >> 30U)) * 0xbf58476d1ce4e5b9U;
    word = (word ^ (word >> 27U)) * 0x94d049bb133111ebU;
    return word ^ (word >> 31U);
  }

  /// Cheaper and less well mixed, though even enough for sampling. Only the low half is set.
  constexpr std::uint64_t rough_bits() { return (++state_ * 0xbf58476d1ce4e5b9U) >> 32U; }

  /// In [0, 1).
  constexpr double fraction() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }

  /// In [0, bound).
  constexpr std::uint32_t below(std::uint32_t bound) {
    return static_cast<std::uint32_t>(((bits() >> 32U) * bound) >> 32U);
  }

  /// In [least, most].
  constexpr Duration within(Duration least, Duration most) {
    return least + scaled(most - least, fraction());
  }

 private:
  std::uint64_t state_;
};

}  // namespace ballast

#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "ballast/core/time.hpp"

namespace ballast::tools::simulate {

/// Percentiles to within 0.4%, in a few dozen kilobytes however many durations it is given.
class Histogram {
 public:
  void add(Duration span) {
    const auto count = static_cast<std::uint64_t>(span.count());
    const std::uint64_t shift = std::bit_width(count >> (precision + 1));
    const std::size_t bucket = (shift << precision) + (count >> shift);
    if (bucket >= buckets_.size()) buckets_.resize(bucket + 1);
    ++buckets_[bucket];
    ++total_;
    least_ = std::min(least_, span);
    most_ = std::max(most_, span);
  }

  /// In seconds. Nothing if it is empty.
  [[nodiscard]] std::optional<double> percentile(double share) const;

 private:
  /// Each doubling has two to this power of buckets.
  static constexpr unsigned precision = 7;

  std::vector<std::uint64_t> buckets_;
  std::uint64_t total_ = 0;
  Duration least_ = forever;
  Duration most_{};
};

}  // namespace ballast::tools::simulate

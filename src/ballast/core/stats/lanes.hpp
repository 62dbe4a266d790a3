#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

// Counting from many threads without passing a cache line between them: each thread counts in its own lane.

namespace ballast {

inline constexpr std::size_t cache_line = 64;

using Tally = std::atomic<std::uint64_t>;

class Lane {
 public:
  /// The first threads own a lane each until they exit. Further threads share the remaining lanes.
  static constexpr std::size_t owned = 8;
  static constexpr std::size_t count = 16;

  [[nodiscard]] static Lane of_this_thread() { return Lane{assigned < owned ? assigned : assign()}; }

  [[nodiscard]] std::size_t index() const { return index_; }

  /// `tally` must belong to this lane.
  void add(Tally& tally, std::uint64_t amount = 1) const {
    if (index_ < owned) [[likely]] {
      tally.store(tally.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
    } else {
      tally.fetch_add(amount, std::memory_order_relaxed);
    }
  }

 private:
  explicit Lane(std::size_t index) : index_{index} {}
  /// Returns the lane, after choosing one if this thread has none yet.
  static std::size_t assign();

  static inline constinit thread_local std::size_t assigned = count;
  std::size_t index_;
};

/// A count that is cheap to raise and dearer to read.
class Counter {
 public:
  void increment() {
    const Lane lane = Lane::of_this_thread();
    lane.add(cells_[lane.index()].tally);
  }

  /// The increments since the last take. Takers must exclude each other.
  std::uint64_t take();

 private:
  struct alignas(cache_line) Cell {
    Tally tally{0};
  };

  std::array<Cell, Lane::count> cells_{};
  std::uint64_t taken_ = 0;
};

}  // namespace ballast

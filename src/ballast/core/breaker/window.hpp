#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "ballast/core/time.hpp"

// The recent results that a breaker judges by. Neither window is thread-safe.

namespace ballast {

struct Results {
  std::uint64_t calls = 0;
  std::uint64_t failed = 0;
  std::uint64_t slow = 0;

  void add(const Results& more);
  void remove(const Results& some);
  [[nodiscard]] double failure_rate() const { return share(failed); }
  [[nodiscard]] double slow_rate() const { return share(slow); }

 private:
  [[nodiscard]] double share(std::uint64_t part) const {
    return calls == 0 ? 0 : static_cast<double>(part) / static_cast<double>(calls);
  }
};

/// The last `size` results.
class CountWindow {
 public:
  explicit CountWindow(std::size_t size) : ring_(size) {}

  /// `results` is one call, or any number of good ones.
  void add(const Results& results);
  /// Returns when time next changes the window, which is never.
  static Instant advance(Instant /*now*/) { return never; }
  void clear();
  [[nodiscard]] const Results& totals() const { return totals_; }

 private:
  struct Entry {
    bool failed = false;
    bool slow = false;
  };

  std::vector<Entry> ring_;
  std::size_t next_ = 0;
  Results totals_;
};

/// The results of the last `span`, in tenths of it. Under light traffic it stretches back, by up to five
/// minutes, to hold `min_calls`: otherwise a rarely called dependency could never open its breaker.
class TimeWindow {
 public:
  TimeWindow(Duration span, std::uint32_t min_calls) : span_{span}, min_calls_{min_calls} {}

  /// Adds to the slice that the last `advance` opened.
  void add(const Results& results);
  /// Forgets what is too old, and returns when the current slice ends.
  Instant advance(Instant now);
  void clear();
  [[nodiscard]] const Results& totals() const { return totals_; }

 private:
  struct Slice {
    Instant ends;
    Results results;
  };

  void forget_old();

  Duration span_;
  std::uint32_t min_calls_;
  Instant now_ = Instant::min();
  Instant slice_ends_ = Instant::min();
  std::deque<Slice> slices_;
  Results totals_;
};

}  // namespace ballast

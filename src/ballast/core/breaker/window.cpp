#include "ballast/core/breaker/window.hpp"

#include <algorithm>

namespace ballast {
namespace {

constexpr int slices_per_span = 10;
constexpr Duration longest_stretch = std::chrono::minutes{5};

}  // namespace

void Results::add(const Results& more) {
  calls += more.calls;
  failed += more.failed;
  slow += more.slow;
}

void Results::remove(const Results& some) {
  calls -= some.calls;
  failed -= some.failed;
  slow -= some.slow;
}

void CountWindow::add(const Results& results) {
  const auto as_results = [](Entry entry) {
    return Results{.calls = 1, .failed = entry.failed ? 1U : 0U, .slow = entry.slow ? 1U : 0U};
  };
  const Entry entry{.failed = results.failed > 0, .slow = results.slow > 0};
  for (auto left = std::min<std::uint64_t>(results.calls, ring_.size()); left > 0; --left) {
    if (totals_.calls == ring_.size()) totals_.remove(as_results(ring_[next_]));
    ring_[next_] = entry;
    totals_.add(as_results(entry));
    if (++next_ == ring_.size()) next_ = 0;
  }
}

void CountWindow::clear() { totals_ = {}; }

void TimeWindow::add(const Results& results) {
  if (results.calls == 0) return;
  if (slices_.empty() || slices_.back().ends != slice_ends_)
    slices_.push_back({.ends = slice_ends_, .results = {}});
  slices_.back().results.add(results);
  totals_.add(results);
  forget_old();
}

Instant TimeWindow::advance(Instant now) {
  now_ = std::max(now_, now);
  if (now_ >= slice_ends_) slice_ends_ = after(now_, std::max(span_ / slices_per_span, Duration{1}));
  forget_old();
  return slice_ends_;
}

void TimeWindow::forget_old() {
  while (!slices_.empty()) {
    const Slice& oldest = slices_.front();
    const bool needed = totals_.calls - oldest.results.calls < min_calls_;
    if (now_ < after(oldest.ends, needed ? std::max(span_, longest_stretch) : span_)) return;
    totals_.remove(oldest.results);
    slices_.pop_front();
  }
}

void TimeWindow::clear() {
  slices_.clear();
  totals_ = {};
}

}  // namespace ballast

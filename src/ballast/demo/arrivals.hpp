#pragma once

#include <cmath>
#include <functional>

#include "ballast/core/random.hpp"
#include "ballast/demo/timetable.hpp"
#include "ballast/net/timer.hpp"

namespace ballast::demo {

/// Starts calls at random, as independent users would, whether or not earlier ones have ended.
class Arrivals final : net::Watcher, Pinned {
 public:
  Arrivals(net::Loop& loop, const Timetable& timetable, double per_second, std::function<void(Instant)> call)
      : loop_{loop},
        per_second_{per_second},
        call_{std::move(call)},
        next_{timetable.start},
        end_{after(timetable.start, timetable.length)},
        timer_{loop, *this} {
    timer_.set(next_);
  }

  [[nodiscard]] bool are_over() const { return next_ >= end_; }

 private:
  void wake() override {
    while (!are_over() && next_ <= loop_.now()) {
      call_(next_);
      next_ += scaled(std::chrono::seconds{1}, -std::log1p(-random_.fraction()) / per_second_);
    }
    if (!are_over()) timer_.set(next_);
  }

  net::Loop& loop_;
  double per_second_;
  std::function<void(Instant)> call_;
  Random random_{0};
  Instant next_;
  Instant end_;
  net::Timer timer_;
};

}  // namespace ballast::demo

#include "ballast/demo/play.hpp"

#include <algorithm>
#include <cmath>

#include "ballast/core/random.hpp"
#include "ballast/demo/side.hpp"

namespace ballast::demo {
namespace {

using namespace std::chrono_literals;

constexpr Duration progress_interval = 100ms;
constexpr std::uint64_t arrival_seed = 0;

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
      next_ += scaled(1s, -std::log1p(-random_.fraction()) / per_second_);
    }
    if (!are_over()) timer_.set(next_);
  }

  net::Loop& loop_;
  double per_second_;
  std::function<void(Instant)> call_;
  Random random_{arrival_seed};
  Instant next_;
  Instant end_;
  net::Timer timer_;
};

}  // namespace

Comparison play(const Scene& scene, Duration length, const OnProgress& on_progress) {
  net::Loop loop;
  Timetable timetable{.length = length};
  Side without{loop, scene, timetable, Side::Kind::without};
  Side with{loop, scene, timetable, Side::Kind::with};
  timetable.start = loop.read_clock();
  const Arrivals arrivals{loop, timetable, scene.calls_per_second, [&](Instant due) {
                            without.call(due);
                            with.call(due);
                          }};

  // Reports are made between runs of the loop, because no exception may pass through it.
  net::Callback stop{[&] { loop.stop(); }};
  net::Timer pause{loop, stop};
  while (true) {
    pause.set(after(loop.read_clock(), progress_interval));
    loop.run();
    with.check_alive();
    Comparison so_far{.scene = &scene, .without = without.figures(), .with = with.figures()};
    if (arrivals.are_over() && without.is_idle() && with.is_idle()) return so_far;
    on_progress(std::min(timetable.progress(loop.now()), 1.0), so_far);
  }
}

}  // namespace ballast::demo

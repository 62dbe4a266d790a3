#include "ballast/demo/play.hpp"

#include <algorithm>

#include "ballast/demo/side.hpp"
#include "ballast/traffic/arrivals.hpp"

namespace ballast::demo {
namespace {

using namespace std::chrono_literals;

constexpr Duration progress_interval = 100ms;

}  // namespace

Comparison play(const Scene& scene, Duration length, const OnProgress& on_progress) {
  net::Loop loop;
  Timetable timetable{.length = length};
  Side without{loop, scene, timetable, Side::Kind::without};
  Side with{loop, scene, timetable, Side::Kind::with};
  timetable.start = loop.read_clock();
  const traffic::Arrivals::Terms terms{
      .start = timetable.start, .end = after(timetable.start, length), .per_second = scene.calls_per_second};
  traffic::Arrivals arrivals{loop, terms, [&](Instant due) {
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

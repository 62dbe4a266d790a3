#include "ballast/demo/play.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "ballast/core/random.hpp"
#include "ballast/demo/caller.hpp"
#include "ballast/demo/sample_service.hpp"
#include "ballast/demo/sidecar_process.hpp"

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

Figures measure(const Caller& caller, const SampleService& service) {
  return {.calls = caller.ended(), .requests = service.requests()};
}

}  // namespace

Comparison play(const Scene& scene, Duration length, const OnProgress& on_progress) {
  net::Loop loop;
  Timetable timetable{.length = length};
  SampleService bare{loop, scene.replicas, timetable};
  SampleService guarded{loop, scene.replicas, timetable};
  SidecarProcess sidecar{guarded.ports(), scene.policy};
  sidecar.wait_until_listening();

  Caller without{loop, bare.ports()};
  Caller with{loop, std::array{sidecar.port()}};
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
    sidecar.check_alive();
    Comparison so_far{.scene = &scene, .without = measure(without, bare), .with = measure(with, guarded)};
    if (arrivals.are_over() && without.is_idle() && with.is_idle()) return so_far;
    on_progress(std::min(timetable.progress(loop.now()), 1.0), so_far);
  }
}

}  // namespace ballast::demo

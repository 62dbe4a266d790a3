#include "ballast/net/timer.hpp"

#include <algorithm>
#include <utility>

namespace ballast::net {
namespace {

using namespace std::chrono_literals;

constexpr Duration held_up = 3ms;

}  // namespace

Timer::Timer(Loop& loop, Watcher& watcher)
    : loop_{loop}, watcher_{watcher}, handle_{make_handle(uv_timer_init, loop.native(), this)} {}

void Timer::arm() {
  armed_for_ = due_;
  // Never zero, which libuv would run again before it looks at any socket.
  const auto wait = std::clamp<Duration>(between(loop_.now(), due_), 1ms, 24h);
  uv_timer_start(
      handle_.get(), [](uv_timer_t* handle) { static_cast<Timer*>(handle->data)->go_off(); },
      static_cast<std::uint64_t>(std::chrono::ceil<std::chrono::milliseconds>(wait).count()), 0);
}

void Timer::go_off() {
  armed_for_ = never;
  const Instant now = loop_.read_clock();
  if (now < due_) return set(due_);
  if (between(due_, now) > held_up && std::exchange(excused_, due_) != due_) return arm();
  due_ = never;
  watcher_.wake();
}

}  // namespace ballast::net

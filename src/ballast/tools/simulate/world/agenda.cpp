#include "ballast/tools/simulate/world/agenda.hpp"

#include <algorithm>
#include <chrono>
#include <span>
#include <utility>

namespace ballast::tools::simulate {
namespace {

/// Four children fill a cache line, and halve the depth.
constexpr std::size_t arity = 4;

constexpr Duration to_the_horizon = std::chrono::milliseconds{250};

}  // namespace

void Timer::set(Instant due) {
  if (place_ != nowhere) agenda_.remove(*this);
  if (due != never) agenda_.add(*this, due);
}

void Agenda::ring_next() {
  Timer& timer = *heap_.front().timer;
  remove(timer);
  timer.ring();
}

[[gnu::noinline]] Instant Agenda::move_horizon() {
  horizon_ = never;
  for (const auto& [due, timer] : unsorted_) add(*timer, due);
  unsorted_.clear();
  const Instant earliest = heap_.empty() ? never : heap_.front().due;
  horizon_ = after(earliest, to_the_horizon);
  return earliest;
}

void Agenda::add(Timer& timer, Instant due) {
  timer.is_sorted_ = due < horizon_;
  std::vector<Entry>& entries = timer.is_sorted_ ? heap_ : unsorted_;
  timer.place_ = entries.size();
  entries.emplace_back(due, &timer);
  if (timer.is_sorted_) settle(due, timer, timer.place_);
}

void Agenda::remove(Timer& timer) {
  std::vector<Entry>& entries = timer.is_sorted_ ? heap_ : unsorted_;
  const std::size_t place = std::exchange(timer.place_, Timer::nowhere);
  const auto [due, last] = entries.back();
  entries.pop_back();
  if (last == &timer) return;
  if (timer.is_sorted_) return settle(due, *last, place);
  unsorted_[place] = {.due = due, .timer = last};
  last->place_ = place;
}

void Agenda::settle(Instant due, Timer& timer, std::size_t place) {
  const std::span heap{heap_};
  const auto fill_from = [&](std::size_t other) {
    heap[place] = heap[other];
    heap[place].timer->place_ = place;
    place = other;
  };
  // Which is earlier is a toss-up, so it is computed and not branched on.
  const auto earlier = [&](std::size_t one, std::size_t other) {
    return one + ((other - one) * static_cast<std::size_t>(heap[other].due < heap[one].due));
  };
  while (place > 0 && due < heap[(place - 1) / arity].due) fill_from((place - 1) / arity);
  for (std::size_t first = (place * arity) + 1; first < heap.size(); first = (place * arity) + 1) {
    const auto child = [&](std::size_t number) { return std::min(first + number, heap.size() - 1); };
    const std::size_t earliest = earlier(earlier(child(0), child(1)), earlier(child(2), child(3)));
    if (heap[earliest].due >= due) break;
    fill_from(earliest);
  }
  heap[place] = {.due = due, .timer = &timer};
  timer.place_ = place;
}

}  // namespace ballast::tools::simulate

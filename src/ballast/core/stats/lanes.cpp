#include "ballast/core/stats/lanes.hpp"

#include <utility>

#include "ballast/core/pinned.hpp"

namespace ballast {

[[gnu::cold, gnu::noinline]] std::size_t Lane::assign() {
  if (assigned != count) return assigned;
  static constinit std::array<std::atomic<bool>, owned> occupied{};
  static constinit std::atomic<std::size_t> sharers{0};

  struct Ownership : Pinned {
    Ownership() = default;
    ~Ownership() {
      // Destructors of other thread-local objects may still count, so they move to a shared lane.
      occupied.at(std::exchange(assigned, owned)).store(false, std::memory_order_release);
    }
  };

  for (std::size_t lane = 0; lane < owned; ++lane) {
    if (!occupied.at(lane).exchange(true, std::memory_order_acquire)) {
      assigned = lane;
      thread_local const Ownership until_exit;
      return lane;
    }
  }
  return assigned = owned + (sharers.fetch_add(1, std::memory_order_relaxed) % (count - owned));
}

std::uint64_t Counter::take() {
  std::uint64_t total = 0;
  for (const Cell& cell : cells_) total += cell.tally.load(std::memory_order_relaxed);
  return total - std::exchange(taken_, total);
}

}  // namespace ballast

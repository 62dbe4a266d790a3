#pragma once

#include <chrono>
#include <ostream>
#include <thread>
#include <vector>

#include "ballast/core/breaker/breaker.hpp"
#include "ballast/core/bulkhead/bulkhead.hpp"
#include "ballast/core/reason.hpp"

namespace ballast {

inline void PrintTo(Reason reason, std::ostream* out) { *out << name_of(reason); }
inline void PrintTo(BreakerState state, std::ostream* out) { *out << name_of(state); }

namespace test {

using namespace std::chrono_literals;

/// Where virtual time begins.
inline constexpr Instant t0{1000h};

struct Bell final : Waker {
  void wake() noexcept override { rung = true; }
  std::atomic<bool> rung{false};
};

/// Runs `work` on this many threads, and waits for them all.
inline void on_threads(std::size_t count, const std::function<void()>& work) {
  std::vector<std::jthread> threads(count);
  for (std::jthread& thread : threads) thread = std::jthread{work};
}

}  // namespace test
}  // namespace ballast

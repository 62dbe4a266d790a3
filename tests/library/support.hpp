#pragma once

#include <expected>
#include <thread>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ballast/ballast.hpp"

namespace ballast {

using namespace std::chrono_literals;

using Answer = std::expected<int, Outcome>;

inline Answer flaky() { return std::unexpected{Outcome::transient_failure()}; }

inline std::uint32_t permits_in_use(const Policy& policy) { return policy.metrics().bulkhead->in_use; }

/// Waits for another thread. The test's own time limit ends a wait that would never end.
void await(const auto& condition) {
  while (!condition()) std::this_thread::sleep_for(100us);
}

class InVirtualTime : public testing::Test {
 protected:
  Policy make(PolicySettings settings = {}) {
    return Policy{std::move(settings), {.clock = clock, .seed = 1}};
  }
  [[nodiscard]] Duration elapsed() const { return clock.now() - start; }

  ManualClock clock;
  Instant start = clock.now();
};

}  // namespace ballast

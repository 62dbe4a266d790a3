// Watches a breaker open and recover over a minute, in no time at all.

#include <iostream>
#include <stdexcept>

#include "ballast/ballast.hpp"

using namespace std::chrono_literals;

int main() {
  const auto log = [](const ballast::Event& event) {
    if (event.kind != ballast::Event::Kind::breaker_changed) return;
    std::cout << event.policy << ": the breaker is " << name_of(event.breaker) << '\n';
  };
  const ballast::ManualClock clock;
  const ballast::Policy billing{
      {.name = "billing", .breaker = {.min_calls = 1, .open_for = 1min, .probes = 1}},
      {.listeners = {log}, .clock = clock, .seed = 1}};

  const auto failed = billing.call([] { throw std::runtime_error{"out of order"}; });
  const auto refused = billing.call([] {});
  clock.advance(1min);
  const auto probe = billing.call([] {});

  const ballast::Metrics metrics = billing.metrics();
  std::cout << metrics.counts.ended(ballast::Reason::breaker_open) << " call refused\n";
  return !failed && !refused && probe && metrics.breaker->state == ballast::BreakerState::closed ? 0 : 1;
}

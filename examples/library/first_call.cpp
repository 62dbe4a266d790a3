// The smallest use of a policy, and one that sets every stage.

#include <iostream>

#include "ballast/ballast.hpp"

using namespace std::chrono_literals;

int main() {
  const ballast::Policy inventory{{.name = "inventory", .timeout = 800ms}};

  const auto fetch = [](const ballast::Attempt& attempt) { return attempt.time_left() > 0s ? 12 : 0; };
  const auto last_known = [] { return 10; };
  const ballast::Result<int> stock = inventory.call(ballast::read_only, fetch, last_known);

  std::cout << (stock ? std::to_string(*stock) : stock.error().message()) << '\n';

  const ballast::Policy search{{
      .name = "search",
      .endpoints = {"10.0.0.1:8080", "10.0.1.1:8080"},
      .zones = {"north", "south"},
      .rate_limit = {.rate = ballast::per_second(100), .burst = 20, .per = "tenant"},
      .breaker = ballast::off,
      .bulkhead = {.limit = ballast::adaptive, .max_wait = 50ms},
      .timeout = 800ms,
      .connect_timeout = 100ms,
      .reserve = 20ms,
      .retry = {.attempts = 2, .attempt_timeout = ballast::adaptive, .budget = 0.2},
      .hedge = {.after = ballast::p95},
      .tenants = {{.name = "acme", .rate = ballast::per_second(500)}},
      .mode = ballast::Mode::enforce,
  }};
  const auto found = search.call({.safety = ballast::read_only, .tenant = "acme"}, fetch);

  return stock && found && !stock.from_fallback() ? 0 : 1;
}

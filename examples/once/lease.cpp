// Two workers take turns under one lease. Each turn has a higher token than the one before.

#include <chrono>
#include <iostream>

#include "ballast/once.hpp"

int main() {
  using namespace std::chrono_literals;
  const ballast::Lease::Options nightly{.store = "sqlite:leases.db", .name = "nightly", .ttl = 10s};

  auto first = ballast::Lease::acquire(nightly);
  if (!first) {
    std::cerr << first.error().message << '\n';
    return 1;
  }
  std::cout << "the first worker has token " << first->token() << '\n';
  const std::stop_callback on_end{first->stop_token(), [] { std::cout << "the first worker must stop\n"; }};

  const auto too_early = ballast::Lease::try_acquire(nightly);
  if (too_early) return 1;
  std::cout << "the second worker is refused: " << too_early.error().message << '\n';

  first->release();
  const auto second = ballast::Lease::acquire(nightly, std::chrono::steady_clock::now() + 30s);
  if (!second) return 1;
  std::cout << "the second worker has token " << second->token() << '\n';
  return second->token() > first->token() && !first->held() ? 0 : 1;
}

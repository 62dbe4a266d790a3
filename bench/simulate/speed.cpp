// How many calls the simulator plays in a second on one core, and whether its memory grows with time.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ballast/tools/simulate/run.hpp"
#include "ballast/tools/simulate/scenario.hpp"

namespace {

namespace simulate = ballast::tools::simulate;

constexpr std::string_view calls_alone = R"(
sidecars: {service: shop, dependencies: {catalog: {}}}
services: {catalog: {replicas: 10, workers: 16, latency: {median: 10ms, p99: 40ms}, errors: 1%}}
load: {to: shop/catalog, rate: 10000/s}
)";

constexpr std::string_view one_hop = R"(
sidecars: {service: shop, dependencies: {catalog: {}}}
services: {catalog: {replicas: 10, workers: 16, latency: {median: 10ms, p99: 40ms}, errors: 1%}}
load: {to: shop, rate: 10000/s}
)";

constexpr std::string_view chain = R"(
sidecars:
  - {service: shop, inbound: {}, dependencies: {orders: {timeout: 1s}}}
  - {service: orders, inbound: {bulkhead: {limit: adaptive, max_wait: 50ms}}, dependencies: {stock: {hedge: {after: p95}}}}
  - {service: stock, inbound: {}}
services:
  shop: {replicas: 4, latency: {mean: 1ms}}
  orders: {replicas: 8, workers: 32, latency: {mean: 2ms}}
  stock: {replicas: 8, workers: 16, latency: {median: 10ms, p99: 40ms}, errors: 1%, stall: {share: 1%, for: 200ms}}
load: {to: shop, rate: 2000/s}
)";

constexpr std::string_view many_callees = R"(
sidecars: {service: search, dependencies: {shard: {}}}
services:
  search: {calls: {to: shard, times: 100}}
  shard: {replicas: 10000, workers: 4, latency: {median: 10ms, p99: 40ms}, errors: 1%}
load: {to: search, rate: 100/s}
)";

constexpr std::string_view many_sidecars = R"(
sidecars: {service: shop, dependencies: {catalog: {}}}
services:
  shop: {replicas: 10000}
  catalog: {replicas: 10, workers: 16, latency: {median: 10ms, p99: 40ms}, errors: 1%}
load: {to: shop, rate: 10000/s}
)";

/// The time is that of the whole command but its printing: reading, building the fleet, and the run.
void measure_here(std::string_view name, std::string_view text, int seconds, int rounds) {
  std::uint64_t calls = 0;
  std::vector<double> times;
  for (int round = 0; round < rounds; ++round) {
    const auto began = std::chrono::steady_clock::now();
    const auto scenario = simulate::parse(fmt::format("duration: {}s{}", seconds, text), name).value();
    calls = 0;
    for (const auto& link : simulate::run(scenario.variants.front(), scenario.seed).links)
      calls += link.calls;
    times.push_back(ballast::in_seconds(std::chrono::steady_clock::now() - began));
  }
  std::ranges::sort(times);
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  fmt::print("{:36}{:>9} s{:>12}{:>16.2f}{:>12.1f}\n", name, seconds, calls,
             static_cast<double>(calls) / times[times.size() / 2] / 1e6,
             static_cast<double>(usage.ru_maxrss) / 1024);
}

/// In a process of its own, so that the peak of memory is its own too.
bool measure(std::string_view name, std::string_view text, int seconds, int rounds) {
  std::fflush(stdout);
  const pid_t child = ::fork();
  if (child == 0) {
    measure_here(name, text, seconds, rounds);
    std::fflush(stdout);
    std::_Exit(0);
  }
  int status = 0;
  return ::waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

int main() {
  fmt::print("{:36}{:>11}{:>12}{:>16}{:>12}\n", "", "simulated", "calls", "million calls/s", "peak MiB");
  bool fine = measure("One sidecar, 10 replicas", calls_alone, 100, 3);
  fine &= measure("The same, with a service before it", one_hop, 100, 3);
  fine &= measure("Five hops, hedged and adaptive", chain, 100, 3);
  fine &= measure("A fan-out over 10,000 replicas", many_callees, 100, 3);
  fine &= measure("10,000 callers with their sidecars", many_sidecars, 100, 3);
  fmt::print("\n");
  for (const int seconds : {20, 200, 2000})
    fine &= measure("Five hops, hedged and adaptive", chain, seconds, 1);
  return fine ? 0 : 1;
}

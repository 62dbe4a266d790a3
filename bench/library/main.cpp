// library_bench CASE THREADS CALLS prints the nanoseconds and the allocations of a call, on each thread.

#include <barrier>
#include <iostream>
#include <map>
#include <thread>
#include <vector>

#include "bench.hpp"

namespace ballast::bench {
namespace {

using namespace std::chrono_literals;

/// Makes so many calls, and returns how many of them ended as they should.
using Case = std::uint64_t (*)(const Policy&, std::uint64_t);

/// Hides a value from the optimiser.
std::uint64_t opaque(std::uint64_t value) {
  asm volatile("" : "+r"(value));
  return value;
}

std::uint64_t repeat(std::uint64_t count, auto call) {
  std::uint64_t right = 0;
  for (std::uint64_t request = 0; request < count; ++request) right += call(request) ? 1U : 0U;
  return right;
}

std::uint64_t successes(const Policy& policy, std::uint64_t count) {
  return repeat(count, [&](std::uint64_t request) {
    const auto result = policy.call(read_only, [&] { return opaque(request); }, [&] { return count; });
    return result == request;
  });
}

std::uint64_t calls_that_read_their_deadline(const Policy& policy, std::uint64_t count) {
  const auto deadline_of = [](const Attempt& attempt) { return attempt.deadline; };
  return repeat(count, [&](std::uint64_t) { return policy.call(read_only, deadline_of).value() != never; });
}

std::uint64_t refusals(const Policy& policy, std::uint64_t count) {
  policy.force_breaker(Force::open);
  return repeat(count, [&](std::uint64_t) { return policy.call([] {}).reason() == Reason::breaker_open; });
}

std::uint64_t stoppable_calls(const Policy& policy, std::uint64_t count) {
  const auto may_stop = [](const Attempt& attempt) { return attempt.stop_token().stop_possible(); };
  return repeat(count, [&](std::uint64_t) { return policy.call(may_stop).value(); });
}

std::uint64_t pooled_calls(const Policy& policy, std::uint64_t count) {
  const ThreadPool pool{1};
  return repeat(count,
                [&](std::uint64_t request) { return policy.call(pool.isolate(opaque, request)) == request; });
}

int measure(Case calls, unsigned thread_count, std::uint64_t count) {
  // The breaker, the retries with their budget, and the metrics are on by default.
  const Policy policy{
      {.name = "bench", .rate_limit = {.rate = per_second(1e9)}, .bulkhead = {.limit = 64}, .timeout = 10s}};
  std::atomic<double> seconds = 0;
  std::atomic<std::uint64_t> allocated = 0;
  std::atomic<std::uint64_t> right = 0;
  std::barrier warm{thread_count};

  const auto run = [&] {
    calls(policy, count / 4);
    warm.arrive_and_wait();
    const std::uint64_t allocated_before = allocations();
    const Instant start = std::chrono::steady_clock::now();
    right += calls(policy, count);
    seconds += in_seconds(std::chrono::steady_clock::now() - start);
    allocated += allocations() - allocated_before;
  };
  std::vector<std::jthread> threads(thread_count);
  for (std::jthread& thread : threads) thread = std::jthread{run};
  threads.clear();

  if (right != count * thread_count || policy.metrics().counts.total_calls() < right) {
    std::cerr << "some calls did not end as they should\n";
    return 1;
  }
  const auto total = static_cast<double>(right);
  std::cout << seconds * 1e9 / total << ' ' << static_cast<double>(allocated) / total << '\n';
  return 0;
}

}  // namespace
}  // namespace ballast::bench

int main(int argc, char** argv) {
  using namespace ballast::bench;
  const std::map<std::string, Case> cases{
      {"success", successes},        {"deadline", calls_that_read_their_deadline},
      {"refusal", refusals},         {"stop-token", stoppable_calls},
      {"thread-pool", pooled_calls}, {"asio", async_calls}};
  if (argc != 4 || !cases.contains(argv[1])) {
    std::cerr << "usage: library_bench success|deadline|refusal|stop-token|thread-pool|asio THREADS CALLS\n";
    return 2;
  }
  return measure(cases.at(argv[1]), static_cast<unsigned>(std::stoul(argv[2])), std::stoull(argv[3]));
}

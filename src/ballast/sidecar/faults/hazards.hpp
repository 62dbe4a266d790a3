#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "ballast/config/fault.hpp"
#include "ballast/core/random.hpp"

namespace ballast::sidecar::faults {

/// A fault that was ordered. Workers judge its expiry themselves, so that does not wait for the main thread.
struct Injected {
  explicit Injected(config::Fault ordered) : fault{std::move(ordered)} {}

  [[nodiscard]] bool holds(Instant now) const { return now < until.load(); }

  const config::Fault fault;
  std::atomic<Instant> until{Instant::min()};
  /// How often it has had an effect.
  std::atomic<std::uint64_t> hits{0};
};

/// The faults that lie in wait for one dependency's attempts. Thread-safe.
class Hazards {
 public:
  struct Hazard {
    std::shared_ptr<Injected> injected;
    /// By the dependency's endpoints.
    std::vector<bool> covers;
  };

  /// All that an attempt costs while there are none.
  [[nodiscard]] bool any() const { return any_.load(std::memory_order_relaxed); }

  void set(std::vector<Hazard> hazards);

  /// The first fault that hits this attempt, or null.
  [[nodiscard]] std::shared_ptr<Injected> draw(std::size_t endpoint, bool reads, Random random, Instant now);

  /// A fault that hits all that is sent to the endpoint, and so fails a check with this timeout; or null.
  [[nodiscard]] std::shared_ptr<Injected> failing_check(std::size_t endpoint, bool only_connects,
                                                        Duration timeout, Instant now);

 private:
  std::atomic<bool> any_{false};
  std::mutex mutex_;
  std::vector<Hazard> hazards_;
};

/// Which of the endpoints with these `zones` a fault hits. A larger share includes those of a smaller one.
[[nodiscard]] std::vector<bool> coverage(const config::Fault& fault, std::size_t endpoints,
                                         const std::vector<std::string>& zones);

}  // namespace ballast::sidecar::faults

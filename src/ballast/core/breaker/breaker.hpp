#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>
#include <variant>

#include "ballast/core/breaker/window.hpp"
#include "ballast/core/pinned.hpp"
#include "ballast/core/settings.hpp"
#include "ballast/core/stats/lanes.hpp"

namespace ballast {

enum class BreakerState : std::uint8_t { closed, open, half_open, forced_open, forced_closed };

inline constexpr auto breaker_state_names =
    std::to_array<std::string_view>({"closed", "open", "half-open", "forced-open", "forced-closed"});

[[nodiscard]] constexpr std::string_view name_of(BreakerState state) {
  return breaker_state_names.at(std::to_underlying(state));
}

struct BreakerStatus {
  BreakerState state = BreakerState::closed;
  /// The window's contents. While the breaker is open, those that opened it.
  Results results{};
  std::uint64_t times_opened = 0;
  /// When an override gives way to the standing one.
  Instant forced_until = never;
};

/// Stops calling a dependency that fails or is slow, and tries it again with a few probes. Thread-safe.
///
/// Each change of state starts a new generation. A permit remembers the one that issued it, so a result
/// that arrives late changes nothing.
class Breaker : Pinned {
 public:
  /// What one call showed.
  struct Evidence {
    bool failed = false;
    bool slow = false;
  };

  /// The right to make one call. Dropping it without a report gives a probe's slot to another caller.
  class Permit {
   public:
    Permit() = default;
    explicit operator bool() const { return breaker_ != nullptr; }

    [[nodiscard]] bool is_probe() const { return breaker_ && breaker_.get_deleter().probe; }

    /// Uses the permit up. Does nothing if it is empty.
    void report(const Evidence& evidence, Instant now) {
      const std::uint64_t generation = breaker_.get_deleter().generation;
      if (Breaker* breaker = breaker_.release()) breaker->record(generation, evidence, now);
    }

   private:
    friend Breaker;
    struct Unused {
      std::uint64_t generation;
      bool probe;
      void operator()(Breaker* breaker) const {
        if (probe) breaker->free_probe(generation);
      }
    };

    Permit(Breaker* breaker, Unused ticket) : breaker_{breaker, ticket} {}

    std::unique_ptr<Breaker, Unused> breaker_{nullptr, {}};
  };

  /// Called with the new state, with no lock held.
  using OnChange = std::function<void(BreakerState)>;

  /// `call_timeout` gives the default of `slow_call`, and the time after which a probe is given up.
  /// `standing` holds whenever nothing else is forced.
  explicit Breaker(const BreakerSettings& settings, Duration call_timeout = std::chrono::seconds{10},
                   OnChange on_change = {}, Force standing = Force::none);

  /// An empty permit is a refusal.
  [[nodiscard]] Permit admit(Instant now) {
    const std::uint64_t generation = unguarded_.load(std::memory_order_acquire);
    if (generation != 0) [[likely]] {
      return {this, {.generation = generation, .probe = false}};
    }
    const Ticket ticket = admit_guarded(now);
    return {ticket.generation != 0 ? this : nullptr, ticket};
  }

  /// Whether calls pass freely. Only then may retries start.
  [[nodiscard]] bool is_closed() const { return passing_.load(std::memory_order_relaxed); }

  [[nodiscard]] bool is_forced_open() const { return forced_open_.load(std::memory_order_relaxed); }

  /// A call that takes longer than this is slow.
  [[nodiscard]] Duration slow_call() const { return slow_call_; }

  /// How long the breaker stays open at least; zero if that is not known.
  [[nodiscard]] Duration retry_after(Instant now);

  /// When the override is lifted or expires, the breaker closes with nothing remembered, or returns to the
  /// standing override.
  void force(Force force, Instant now, Instant until = never);

  [[nodiscard]] BreakerStatus status(Instant now);

  /// Before the first call: goes on from the state and results of `earlier`, though not from an override.
  /// Probes that are out report to `earlier`, so they are made again.
  void take_over(Breaker& earlier, Instant now);

 private:
  class Change;
  /// A permit in a form that stays in registers. Generation zero is a refusal.
  using Ticket = Permit::Unused;

  void record(std::uint64_t generation, const Evidence& evidence, Instant now) {
    if (!evidence.failed && !evidence.slow && generation == calm_.load(std::memory_order_relaxed) &&
        now < slice_ends_.load(std::memory_order_relaxed)) {
      good_calls_.increment();
    } else {
      record_guarded(generation, evidence, now);
    }
  }

  Ticket admit_guarded(Instant now);
  void record_guarded(std::uint64_t generation, Evidence evidence, Instant now);
  void free_probe(std::uint64_t generation);

  // The rest needs the mutex.
  void catch_up(Instant now);
  void impose(Force force, Instant now, Instant until);
  void judge_call(const Results& result, Instant now);
  void judge_probe(const Results& result, Instant now);
  void enter(BreakerState state, Instant now);
  [[nodiscard]] const Results& totals() const;

  const BreakerSettings settings_;
  const Duration slow_call_;
  const Duration probe_patience_;
  const OnChange on_change_;
  const Force standing_;

  // Read without the mutex. The first two hold the current generation, or zero.
  std::atomic<std::uint64_t> unguarded_{
      0};                               // while every call is admitted, and no override is about to expire
  std::atomic<std::uint64_t> calm_{0};  // while a good result cannot open the breaker
  std::atomic<Instant> slice_ends_{Instant::min()};

  std::atomic<bool> passing_{false};
  std::atomic<bool> forced_open_{false};
  Counter good_calls_;  // reported while calm, and not yet in the window

  std::mutex mutex_;
  std::variant<TimeWindow, CountWindow> window_;
  BreakerState state_ = BreakerState::closed;
  std::uint64_t generation_ = 0;
  std::uint64_t times_opened_ = 0;
  Instant until_{};  // open: when probing starts; half-open: when the probes that are out are given up
  Instant forced_until_ = never;
  std::uint32_t probes_out_ = 0;
  Results probe_results_;
};

}  // namespace ballast

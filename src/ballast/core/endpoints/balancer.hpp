#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "ballast/core/endpoints/health.hpp"
#include "ballast/core/endpoints/visits.hpp"
#include "ballast/core/pinned.hpp"
#include "ballast/core/random.hpp"

namespace ballast {

struct EndpointStatus {
  bool ejected = false;
  bool failing = false;
  std::uint32_t in_flight = 0;
  /// The estimate that choices rest on, in which a failure counts as a long latency.
  Duration latency{};
  /// The mean of recent healthy replies; zero until there is one.
  Duration reply_time{};
  double failure_rate = 0;
  std::uint64_t attempts = 0;
  std::uint64_t failures = 0;
  std::uint64_t ejections = 0;
  CheckRecord checks{};
  bool unready = false;
};

/// Chooses among a dependency's endpoints by latency and load, and ejects those that fail more than their
/// peers. Those that are ejected, or down by their checks, are chosen only for want of others. Thread-safe.
///
/// It compares two endpoints drawn at random, which spreads load well and needs no ranking of them all.
class Balancer : Pinned {
 public:
  /// One attempt's use of an endpoint, which counts as load until it is reported or dropped.
  class Lease {
   public:
    Lease() = default;
    explicit operator bool() const { return balancer_ != nullptr; }

    [[nodiscard]] std::uint32_t endpoint() const { return balancer_.get_deleter().endpoint; }

    /// Ends the lease. Does nothing if it is empty.
    void report(Reason reason, Duration took, Instant now) {
      const Use use = balancer_.get_deleter();
      if (Balancer* balancer = balancer_.release()) balancer->record(use, reason, took, now);
    }

   private:
    friend Balancer;
    struct Use {
      std::uint32_t endpoint;
      bool trial;
      void operator()(Balancer* balancer) const { balancer->release(endpoint); }
    };

    Lease(Balancer& balancer, Use use) : balancer_{&balancer, use} {}

    std::unique_ptr<Balancer, Use> balancer_{nullptr, {}};
  };

  /// Called with the endpoint's index, with no lock held.
  using OnEjection = std::function<void(std::uint32_t)>;

  /// `zones` has one name for each endpoint, or none.
  explicit Balancer(std::size_t endpoints, OnEjection on_ejection = {},
                    std::span<const std::string> zones = {});

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(endpoints_.size()); }

  /// Prefers endpoints that the call has not tried. There must be at least one endpoint.
  [[nodiscard]] Lease choose(Instant now, Random& random, const Visits& visits = {});

  /// For a hedge of an attempt at `first`: an untried endpoint, in another zone if there is one. Empty if
  /// there is none. A sole endpoint is its own rival, since it is usually a load balancer.
  [[nodiscard]] Lease choose_rival(std::uint32_t first, Instant now, Random& random, const Visits& visits);

  /// Learns from an active check of an endpoint. Returns whether that made it go down or come up.
  bool note_check(std::uint32_t endpoint, bool passed, CheckRule rule, Instant now);
  void forget_checks();
  void note_readiness(std::uint32_t endpoint, bool ready, Instant now);

  [[nodiscard]] std::vector<EndpointStatus> status(Instant now);

  /// Before the first choice: an endpoint with the same name as one of `earlier` goes on with its health.
  void take_over(std::span<const std::string> names, Balancer& earlier,
                 std::span<const std::string> earlier_names);

 private:
  struct Endpoint {
    Health health;
    std::size_t zone = 0;  // a hash of its name
    std::uint32_t in_flight = 0;
    std::uint64_t attempts = 0;
    std::uint64_t failures = 0;
    std::uint64_t ejections = 0;
  };

  void record(Lease::Use use, Reason reason, Duration took, Instant now);
  void release(std::uint32_t endpoint);

  // These need the mutex.
  Lease lease(Lease::Use use);
  template <class RankOf>
  Lease::Use best_of_two(RankOf rank_of, std::uint32_t reach, Instant now, Random& random);
  Lease::Use better(std::uint32_t first, std::uint32_t second, Instant now);
  bool eject_if_worse_than_peers(std::uint32_t endpoint, Instant now);

  const OnEjection on_ejection_;
  std::mutex mutex_;
  std::vector<Endpoint> endpoints_;
};

}  // namespace ballast

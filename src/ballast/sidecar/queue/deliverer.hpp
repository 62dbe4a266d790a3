#pragma once

#include <deque>
#include <functional>
#include <list>
#include <optional>
#include <vector>

#include "ballast/durable/queue/records.hpp"
#include "ballast/net/timer.hpp"
#include "ballast/sidecar/queue/delivery.hpp"
#include "ballast/sidecar/queue/knock.hpp"

namespace ballast::sidecar {

/// Empties one dependency's queue in the background, beside any other sidecar on the same store. It sends one
/// request at a time until they succeed, so that a backlog does not fell what has just recovered.
class Deliverer final : net::Watcher, Pinned {
 public:
  explicit Deliverer(Proxy& proxy);

  /// Takes no more entries, and calls `on_idle` once those that it has are settled.
  void drain(std::function<void()> on_idle);

 private:
  // The pause grows for as long as nothing is delivered.
  static constexpr Duration shortest_survey_pause = std::chrono::milliseconds{100};
  static constexpr Duration longest_survey_pause = std::chrono::seconds{1};

  struct Survey {
    std::vector<durable::Digest> due{};
    durable::Census census{};
  };

  void wake() override;

  // Each returns when to come back at the latest.
  [[nodiscard]] Instant advance_deliveries(Instant now);
  [[nodiscard]] Instant survey(Instant now);
  [[nodiscard]] Instant start_deliveries(Instant now);

  void learn_from(const Delivery& delivery, Instant now);
  void rest();

  Proxy& proxy_;
  net::Timer timer_;
  Awaited<Survey> surveying_;
  Instant next_survey_ = Instant::min();
  Duration survey_pause_ = shortest_survey_pause;
  std::deque<durable::Digest> due_;
  bool more_are_due_ = false;

  std::optional<Knock> knock_;
  Instant reachable_until_ = Instant::min();
  std::list<Delivery> deliveries_;
  std::size_t width_ = 1;

  bool draining_ = false;
  std::function<void()> on_idle_;
};

}  // namespace ballast::sidecar

#pragma once

#include <array>
#include <memory>
#include <optional>

#include "ballast/core/call.hpp"
#include "ballast/tools/simulate/world/fallbacks.hpp"
#include "ballast/tools/simulate/world/network.hpp"

namespace ballast::tools::simulate {

struct World;

/// A sidecar's handling of one request: a driver of the core's `Call`, as the proxy's exchange is. It ends
/// itself.
class Exchange final : public Party, Waker {
 public:
  Exchange(World& world, Trip& asked);

  void begin();

 private:
  void ring() override { advance(); }
  void wake() noexcept override;
  void hear_reply(Trip& trip) override;
  void hear_caller_left() override;
  void hear_twin_started() override;
  [[nodiscard]] Trip* twin_of(const Trip& trip) override;

  [[nodiscard]] const Hop& first_hop() const { return std::get<Hop>(asked_.stop->does); }
  [[nodiscard]] CallTerms terms() const;
  void call(const Callee& callee);
  void advance();
  void start_attempt(std::size_t slot);
  [[nodiscard]] Baggage baggage_for(const AttemptPlan& plan) const;
  void report(std::size_t slot, const Reply& reply);
  void conclude();
  [[nodiscard]] Reply reply_of_call() const;
  void end(const Reply& reply);

  World& world_;
  Trip& asked_;
  /// That of the hops above.
  const Instant deadline_;
  Callee callee_;
  /// It is one of two tied copies, and has not started.
  bool is_tied_ = false;
  std::array<Network::Line, Call::slots> attempts_;
  Reply last_reply_;
  std::uint32_t last_replier_ = 0;  // the number of that attempt
  std::unique_ptr<Fallbacks> fallbacks_;
  std::optional<Call> call_;
};

}  // namespace ballast::tools::simulate

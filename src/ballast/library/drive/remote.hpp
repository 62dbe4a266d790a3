#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <stop_token>

#include "ballast/library/attempt.hpp"
#include "ballast/library/drive/policy_state.hpp"
#include "ballast/library/terms.hpp"

namespace ballast::detail {

/// One attempt that runs away from its driver. It shares in the Call, and so keeps the bulkhead's permit
/// taken, until it lands.
class Flight : Pinned {
  // First, because `attempt` refers to them.
  const std::shared_ptr<PolicyState> policy_;
  std::stop_source source_;
  const std::stop_token token_ = source_.get_token();
  std::shared_ptr<Call> call_;

 public:
  Flight(std::shared_ptr<PolicyState> policy, std::shared_ptr<Call> call, std::size_t slot)
      : policy_{std::move(policy)}, call_{std::move(call)}, attempt{*call_,
                                                                    slot,
                                                                    policy_->pipeline.settings(),
                                                                    policy_->options.clock,
                                                                    token_,
                                                                    Attempt::Watch::driver} {}

  void stop() { source_.request_stop(); }
  /// The work has really ended.
  void land() { call_.reset(); }

  const Attempt attempt;
};

/// The part of a driver that the thread pool, Asio and the clients share: a Call whose attempts run
/// elsewhere, perhaps several at once and perhaps for longer than the caller waits. It is not thread-safe.
class RemoteDriver : Pinned {
 protected:
  /// `waker` is not used after this driver has finished or gone.
  RemoteDriver(std::shared_ptr<PolicyState> policy, const Terms& terms, bool can_fall_back, Waker& waker);
  ~RemoteDriver() = default;

  /// Starts the work, and arranges for `report` to follow, though not from within this function.
  virtual void launch(std::size_t slot, const std::shared_ptr<Flight>& flight) = 0;
  /// The work in `slot` is no longer wanted, and its stop token has fired.
  virtual void interrupt(std::size_t /*slot*/) {}

  /// Does all that the Call asks for now.
  void advance();
  /// As `Call` has them, for a driver that knows when a request leaves.
  void connecting(std::uint32_t attempt) { call_->connecting(attempt); }
  void sent(std::uint32_t attempt) { call_->sent(attempt); }
  /// Returns whether this attempt's reply is now the one to answer the caller with.
  bool report(std::uint32_t attempt, Outcome outcome, Quality quality = Quality::full);
  void cancel();

  [[nodiscard]] bool is_finished() const { return call_ == nullptr; }
  [[nodiscard]] bool is_idle() const { return std::ranges::none_of(flights_, is_set); }
  [[nodiscard]] Instant next_wake() const { return call_->next_wake(); }
  [[nodiscard]] const AttemptPlan& plan(std::size_t slot) const { return call_->plan(slot); }
  [[nodiscard]] const Ending& ending() const { return ending_; }
  [[nodiscard]] PolicyState& policy() const { return *policy_; }

 private:
  static bool is_set(const std::shared_ptr<Flight>& flight) { return flight != nullptr; }
  /// The driver may move between threads, whose clocks differ a little.
  Instant tick() { return now_ = std::max(now_, policy_->options.clock.exact_now()); }

  const std::shared_ptr<PolicyState> policy_;
  Instant now_ = Instant::min();
  std::shared_ptr<Call> call_;
  std::array<std::shared_ptr<Flight>, Call::slots> flights_;  // those that are still wanted
  Ending ending_;
};

}  // namespace ballast::detail

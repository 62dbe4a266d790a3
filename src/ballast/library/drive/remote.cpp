#include "ballast/library/drive/remote.hpp"

#include <utility>

namespace ballast::detail {

RemoteDriver::RemoteDriver(std::shared_ptr<PolicyState> policy, const Terms& terms, bool can_fall_back,
                           Waker& waker)
    : policy_{std::move(policy)},
      call_{std::make_shared<Call>(policy_->pipeline, terms.for_call(/*may_overlap=*/true, can_fall_back),
                                   waker, tick(), policy_->draw_seed())} {}

void RemoteDriver::advance() {
  while (!is_finished()) {
    const auto [kind, slot] = call_->next(tick());
    switch (kind) {
      case Action::Kind::wait: return;
      case Action::Kind::start_attempt:
        flights_.at(slot) = std::make_shared<Flight>(policy_, call_, slot);
        launch(slot, flights_.at(slot));
        break;
      case Action::Kind::cancel_attempt:
        if (const auto flight = std::exchange(flights_.at(slot), nullptr)) {
          flight->stop();
          interrupt(slot);
        }
        break;
      case Action::Kind::finish:
        ending_ = call_->ending();
        call_.reset();
        break;
    }
  }
}

bool RemoteDriver::report(std::uint32_t attempt, Outcome outcome, Quality quality) {
  for (std::shared_ptr<Flight>& flight : flights_) {
    if (!flight || flight->attempt.number != attempt) continue;
    flight.reset();
    if (quality == Quality::degraded && !is_idle()) {
      outcome = {.reason = Reason::overloaded};  // the other copy may do better
    } else if (quality == Quality::degraded && is_healthy(outcome.reason) && !outcome.transient) {
      call_->committed(attempt, outcome.reason, tick(), quality);
    }
    call_->attempt_ended(attempt, outcome, tick());
    return call_->ending().decided_by == attempt;
  }
  return false;
}

void RemoteDriver::cancel() {
  if (!is_finished()) call_->cancel(tick());
}

}  // namespace ballast::detail

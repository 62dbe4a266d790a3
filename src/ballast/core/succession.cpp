#include "ballast/core/pipeline.hpp"

namespace ballast {
namespace {

void carry_bulkhead(std::shared_ptr<Bulkhead>& ours, const std::shared_ptr<Bulkhead>& theirs) {
  if (theirs->become_like(*ours)) ours = theirs;
}

}  // namespace

// What a route shares with its dependency is left to that.
void Pipeline::take_over(Pipeline& earlier, Instant now) {
  const auto copy = [now](const auto& ours, const auto& theirs) { ours->take_over(*theirs, now); };
  const bool same_tenants = settings_.per() == earlier.settings_.per();
  const auto carry_table = [&](const auto& ours, const auto& theirs, const auto& carry) {
    if (ours && theirs && same_tenants) ours->take_over(*theirs, carry);
  };

  if (apart_.rate_limit && earlier.apart_.rate_limit) {
    rate_limiter_.take_over(earlier.rate_limiter_, now);
    carry_table(tenant_rate_limits_, earlier.tenant_rate_limits_, copy);
  }
  if (apart_.bulkhead && earlier.apart_.bulkhead) {
    carry_bulkhead(bulkhead_, earlier.bulkhead_);
    carry_table(tenant_bulkheads_, earlier.tenant_bulkheads_, carry_bulkhead);
  }
  if (has_own_streams_ && earlier.has_own_streams_) carry_bulkhead(streams_, earlier.streams_);
  if (own_retry_budget_ && earlier.retry_budget_ != nullptr) {
    own_retry_budget_->take_over(*earlier.retry_budget_, now);
    carry_table(tenant_budgets_, earlier.tenant_budgets_, copy);
  }
  if (own_balancer_ && earlier.own_balancer_)
    own_balancer_->take_over(settings_.endpoints, *earlier.own_balancer_, earlier.settings_.endpoints);
  if (hedger_ && earlier.hedger_) hedger_->take_over(*earlier.hedger_, now);
  breaker_.take_over(earlier.breaker_, now);
  fallback_.take_over(earlier.fallback_);
  latency_.take_over(earlier.latency_);
  meter_.take_over(earlier.meter_);
}

}  // namespace ballast

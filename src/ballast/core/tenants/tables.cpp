#include "ballast/core/tenants/tables.hpp"

namespace ballast {
namespace {

/// `make` builds the limit of a tenant with these settings of its own, which for most are none.
template <class Limit, class Make>
auto table_of(const PolicySettings& settings, const Make& make,
              typename TenantTable<Limit>::CanForget can_forget) {
  auto table = std::make_shared<TenantTable<Limit>>(
      settings.max_tenants, [make] { return make(TenantSettings{}); }, can_forget);
  for (const TenantSettings& own : settings.tenants) table->name(own.name, make(own));
  return table;
}

}  // namespace

std::shared_ptr<TenantTable<RateLimiter>> tenant_rate_limits(const PolicySettings& settings) {
  if (!settings.rate_limit.is_per_tenant()) return nullptr;
  return table_of<RateLimiter>(
      settings,
      [usual = settings.rate_limit](const TenantSettings& own) {
        return std::make_shared<RateLimiter>(own.apply_to(usual));
      },
      [](RateLimiter& limiter, Duration /*unused*/, Instant now) { return limiter.is_rested(now); });
}

std::shared_ptr<TenantTable<Bulkhead>> tenant_bulkheads(const PolicySettings& settings) {
  if (!settings.bulkhead.is_per_tenant()) return nullptr;
  return table_of<Bulkhead>(
      settings,
      [usual = settings.bulkhead, timeout = settings.timeout](const TenantSettings& own) {
        return std::make_shared<Bulkhead>(own.apply_to(usual), timeout);
      },
      [](Bulkhead& /*bulkhead*/, Duration /*unused*/, Instant /*now*/) { return true; });
}

std::shared_ptr<TenantTable<Budget>> tenant_budgets(const PolicySettings& settings) {
  if (!settings.retry.is_per_tenant()) return nullptr;
  return table_of<Budget>(
      settings,
      [usual = *settings.retry.budget](const TenantSettings& own) {
        return std::make_shared<Budget>(own.budget.value_or(usual), Budget::Traffic::light);
      },
      // A budget does not refill with time, so that of a tenant who has gone would stay for ever.
      [](Budget& budget, Duration unused, Instant now) {
        return unused >= std::chrono::minutes{10} || budget.balance(now) >= Budget::usual_reserve;
      });
}

}  // namespace ballast

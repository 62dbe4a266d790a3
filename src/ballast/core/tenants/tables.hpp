#pragma once

#include <memory>

#include "ballast/core/bulkhead/bulkhead.hpp"
#include "ballast/core/rate_limit/rate_limiter.hpp"
#include "ballast/core/retry/budget.hpp"
#include "ballast/core/tenants/table.hpp"

// The table of each stage, with the named tenants in it. Null unless the stage is set `per` tenant.

namespace ballast {

[[nodiscard]] std::shared_ptr<TenantTable<RateLimiter>> tenant_rate_limits(const PolicySettings& settings);
[[nodiscard]] std::shared_ptr<TenantTable<Bulkhead>> tenant_bulkheads(const PolicySettings& settings);
[[nodiscard]] std::shared_ptr<TenantTable<Budget>> tenant_budgets(const PolicySettings& settings);

}  // namespace ballast

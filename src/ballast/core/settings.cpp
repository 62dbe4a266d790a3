#include "ballast/core/settings.hpp"

namespace ballast {

RateLimitSettings TenantSettings::apply_to(RateLimitSettings usual) const {
  if (rate) usual.rate = rate;
  if (rate || burst) usual.burst = burst;
  return usual;
}

BulkheadSettings TenantSettings::apply_to(BulkheadSettings usual) const {
  if (limit) usual.limit = *limit;
  return usual;
}

const std::string& PolicySettings::per() const {
  static const std::string nobody;
  if (rate_limit.is_per_tenant()) return rate_limit.per;
  if (bulkhead.is_per_tenant()) return bulkhead.per;
  return retry.is_per_tenant() ? retry.per : nobody;
}

}  // namespace ballast

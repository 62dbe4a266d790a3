#pragma once

#include "ballast/core/settings.hpp"
#include "ballast/tools/import/instance.hpp"

// Each turns one module's instance into a stage, with Resilience4j's own defaults for what the file leaves
// out.

namespace ballast::tools::importing {

void carry_breaker(const Instance& instance, PolicySettings& policy);
void carry_retry(const Instance& instance, PolicySettings& policy);
void carry_rate_limiter(const Instance& instance, PolicySettings& policy);
void carry_bulkhead(const Instance& instance, PolicySettings& policy);

/// After the retry and the rate limit, whose waits the timeout must hold. `limiter` may be null.
void carry_time_limiter(const Instance* limiter, bool is_inside_retry, PolicySettings& policy);
/// After the timeout, which is all that bounds a wait in its queue.
void carry_thread_pool(const Instance& instance, PolicySettings& policy);

}  // namespace ballast::tools::importing

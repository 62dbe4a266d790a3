#pragma once

#include <string>
#include <vector>

#include "ballast/library/policy.hpp"

namespace ballast::detail {

/// The statuses that a client retries unless it is told otherwise. They are the sidecar's.
[[nodiscard]] inline std::vector<unsigned> usual_retry_statuses() { return {429, 500, 502, 503, 504}; }

/// Where a client sends, by the index of an attempt's endpoint: the policy's endpoints, or else `address`.
/// Throws `std::invalid_argument` if there is nowhere, or if the policy cannot time a real network.
[[nodiscard]] std::vector<std::string> addresses_of(const Policy& policy, const std::string& address);

/// Throws `std::invalid_argument` about a client of this policy.
[[noreturn]] void refuse_client(const Policy& policy, const std::string& flaw);

}  // namespace ballast::detail

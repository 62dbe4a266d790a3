#include "ballast/library/client/setup.hpp"

#include <algorithm>
#include <stdexcept>

#include "ballast/library/client/headers.hpp"

namespace ballast::detail {

std::vector<std::string> addresses_of(const Policy& policy, const std::string& address) {
  if (policy.state()->options.clock.is_manual())
    refuse_client(policy, "a network keeps real time, so the policy cannot have a ManualClock");
  const std::vector<std::string>& endpoints = policy.settings().endpoints;
  if (policy.settings().hedge.tied && !std::ranges::all_of(endpoints, is_printable))
    refuse_client(policy, "a tied request names its twin in a header, so endpoints must be printable ASCII");
  if (!endpoints.empty()) return endpoints;
  if (address.empty()) refuse_client(policy, "give the policy `endpoints`, or the client an `address`");
  return {address};
}

void refuse_client(const Policy& policy, const std::string& flaw) {
  const std::string& name = policy.settings().name;
  throw std::invalid_argument{name.empty() ? flaw : name + ": " + flaw};
}

}  // namespace ballast::detail

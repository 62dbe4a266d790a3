#include "ballast/library/client/setup.hpp"

#include <stdexcept>

namespace ballast::detail {

std::vector<std::string> addresses_of(const Policy& policy, const std::string& address) {
  if (policy.state()->options.clock.is_manual())
    refuse_client(policy, "a network keeps real time, so the policy cannot have a ManualClock");
  if (!policy.settings().endpoints.empty()) return policy.settings().endpoints;
  if (address.empty()) refuse_client(policy, "give the policy `endpoints`, or the client an `address`");
  return {address};
}

void refuse_client(const Policy& policy, const std::string& flaw) {
  const std::string& name = policy.settings().name;
  throw std::invalid_argument{name.empty() ? flaw : name + ": " + flaw};
}

}  // namespace ballast::detail

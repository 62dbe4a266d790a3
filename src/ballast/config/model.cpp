#include "ballast/config/model.hpp"

#include <algorithm>

namespace ballast::config {

bool Network::contains(const std::array<std::uint8_t, 16>& address) const {
  for (unsigned bit = 0; bit < prefix; bit += 8) {
    const unsigned ignored = 8 - std::min(8U, prefix - bit);
    if ((bytes.at(bit / 8) >> ignored) != (address.at(bit / 8) >> ignored)) return false;
  }
  return true;
}

std::string to_string(const Address& address) {
  const std::string port = std::to_string(address.port);
  return address.host.contains(':') ? "[" + address.host + "]:" + port : address.host + ":" + port;
}

std::string_view first_guard(const Rules& rules) {
  if (rules.idempotency.enabled) return "idempotency";
  if (rules.fence.enabled) return "fence";
  return rules.one_time_token.enabled ? "one_time_token" : "";
}

std::vector<const OtherDependency*> fallback_dependencies(const Dependency& dependency) {
  std::vector<const OtherDependency*> others;
  const auto add = [&](const Rules& rules) {
    for (const Fallback& fallback : rules.fallback) {
      if (const auto* other = std::get_if<OtherDependency>(&fallback)) others.push_back(other);
    }
  };
  add(dependency.rules);
  for (const Route& route : dependency.routes) {
    if (route.own_fallback) add(route.rules);
  }
  return others;
}

}  // namespace ballast::config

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
  if (!address.path.empty()) return "unix:" + address.path;
  if (address.secure) return "https://" + to_string(Address{.host = address.host, .port = address.port});
  const std::string port = std::to_string(address.port);
  return address.host.contains(':') ? "[" + address.host + "]:" + port : address.host + ":" + port;
}

bool is_same_place(const Address& one, const Address& other) {
  const auto stands_for = [](const Address& name, const Address& address) {
    return name.host == "localhost" && (address.host == "127.0.0.1" || address.host == "::1");
  };
  return one.port == other.port && one.path == other.path &&
         (one.host == other.host || stands_for(one, other) || stands_for(other, one));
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

const QueuedDelivery* queue_in(const Rules& rules) {
  for (const Fallback& fallback : rules.fallback) {
    if (const auto* queue = std::get_if<QueuedDelivery>(&fallback)) return queue;
  }
  return nullptr;
}

bool has_queue(const Dependency& dependency) {
  return queue_in(dependency.rules) != nullptr ||
         std::ranges::any_of(dependency.routes,
                             [](const Route& route) { return queue_in(route.rules) != nullptr; });
}

bool has_queue(const File& file) {
  return (file.inbound && has_queue(*file.inbound)) ||
         std::ranges::any_of(file.dependencies, [](const Dependency& one) { return has_queue(one); });
}

bool have_same_meaning(Dependency one, Dependency other) {
  for (Dependency* dependency : {&one, &other}) {
    dependency->lines.clear();
    dependency->rules.waivers.clear();
    for (Route& route : dependency->routes) {
      route.lines.clear();
      route.rules.waivers.clear();
    }
  }
  return one == other;
}

bool GatewayRoute::takes(std::string_view asked_host, std::string_view path) const {
  const bool host_fits = host.empty() || asked_host == host ||
                         (host.starts_with('*') && asked_host.ends_with(std::string_view{host}.substr(1)));
  return host_fits && (prefix.empty() || (path.starts_with(prefix) &&
                                          (path.size() == prefix.size() || path[prefix.size()] == '/')));
}

std::vector<const Dependency*> all_dependencies(const File& file) {
  std::vector<const Dependency*> all;
  if (file.inbound) all.push_back(&*file.inbound);
  for (const Dependency& dependency : file.dependencies) all.push_back(&dependency);
  return all;
}

}  // namespace ballast::config

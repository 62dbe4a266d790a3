#include "ballast/config/checks.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ballast/config/address.hpp"
#include "ballast/config/reader.hpp"

namespace ballast::config {
namespace {

/// Whether `flaw` compares its key with a sibling that could not be read.
bool follows_from_another(const Flaw& flaw, const Lines& lines) {
  const auto stage = flaw.key.substr(0, flaw.key.find('.')) + ".";
  return std::ranges::any_of(lines, [&](const auto& entry) {
    const auto& [key, line] = entry;
    if (line != unreadable) return false;
    if (flaw.key == "tenants") return flaw.message.contains(key.substr(0, key.find('.')));
    return key.starts_with(stage) && flaw.message.contains(key.substr(stage.size()));
  });
}

/// A tenant's name is compared as text, so any other spelling of an address would never apply.
void add_misnamed_tenants(const PolicySettings& policy, std::vector<Flaw>& flaws) {
  if (policy.per() != "address") return;
  for (const TenantSettings& tenant : policy.tenants) {
    if (const auto address = canonical_ip(tenant.name); address != tenant.name) {
      flaws.push_back({.key = "tenants",
                       .message = "names " + shown(tenant.name) +
                                  ", but they are told apart by address; write " +
                                  (address ? shown(*address) : "one IP address, as in 10.0.0.7")});
    }
  }
}

struct Listener {
  std::string owner;
  Address address;
  int line;
  const Dependency* dependency;  ///< Null for `admin`, `probe` and `gateway`.
};

std::vector<Listener> listeners_of(const File& file) {
  std::vector<Listener> listeners;
  const auto add = [&](const std::string& owner, const Address& address, int line,
                       const Dependency* dependency) {
    if (!address.is_set() || line == unreadable) return;
    listeners.push_back({.owner = owner, .address = address, .line = line, .dependency = dependency});
  };
  const auto add_dependency = [&](const Dependency& dependency) {
    add(dependency.name, dependency.listen, line_of("listen", dependency.lines), &dependency);
  };
  if (file.admin && file.admin_named) add("admin", *file.admin, line_of("admin", file.lines), nullptr);
  if (file.probe) add("probe", *file.probe, line_of("probe", file.lines), nullptr);
  if (file.gateway) add("gateway", file.gateway->listen, line_of("listen", file.gateway->lines), nullptr);
  for (const Dependency* dependency : all_dependencies(file)) add_dependency(*dependency);
  return listeners;
}

/// Which listener has which address. Of all names, only localhost is known without a resolver.
class Sockets {
 public:
  /// Takes the listener's address, or returns the listener that is in the way.
  const Listener* claim(const Listener& listener) {
    auto& hosts = ports_[listener.address.port];
    const std::string host = host_of(listener.address);
    if (const auto* other = covering(hosts, host, true)) return other;
    if (is_wildcard(host)) {
      for (const auto& [taken, other] : hosts) {
        if (host == "::" || !taken.contains(':')) return other;
      }
    }
    hosts.emplace(host, &listener);
    return nullptr;
  }

  /// The listener that would accept a connection to `endpoint`, if any.
  [[nodiscard]] const Listener* reached_by(const Address& endpoint) const {
    const auto hosts = ports_.find(endpoint.port);
    if (hosts == ports_.end()) return nullptr;
    const std::string host = endpoint.host == "0.0.0.0" ? "127.0.0.1" : host_of(endpoint);
    return covering(hosts->second, host, host.starts_with("127.") || host == "::1");
  }

 private:
  using Hosts = std::map<std::string, const Listener*>;

  static std::string host_of(const Address& address) {
    if (!address.path.empty()) return address.path;
    return address.host == "localhost" ? "127.0.0.1" : address.host;
  }
  static bool is_wildcard(std::string_view host) { return host == "0.0.0.0" || host == "::"; }

  static const Listener* covering(const Hosts& hosts, const std::string& host, bool is_this_machine) {
    if (hosts.contains(host)) return hosts.at(host);
    if (!is_this_machine) return nullptr;
    if (hosts.contains("::")) return hosts.at("::");
    return hosts.contains("0.0.0.0") && !host.contains(':') ? hosts.at("0.0.0.0") : nullptr;
  }

  std::map<std::uint16_t, Hosts> ports_;
};

/// A way in which a call passes from one listener to another.
struct Passage {
  const Listener* target;
  int line;
  std::string description;
};
using Passages = std::map<const Listener*, std::vector<Passage>>;

Passages passages_between(const std::vector<Listener>& listeners, const Sockets& sockets, bool by_fallbacks) {
  std::map<std::string_view, const Listener*> named;
  for (const Listener& listener : listeners) {
    if (listener.dependency != nullptr && by_fallbacks) named.emplace(listener.owner, &listener);
  }
  Passages passages;
  for (const Listener& listener : listeners) {
    auto& ways = passages[&listener];
    if (listener.dependency == nullptr) continue;
    for (const Address& endpoint : listener.dependency->endpoints) {
      const Listener* target = sockets.reached_by(endpoint);
      if (target == nullptr) continue;
      ways.push_back({.target = target,
                      .line = line_of("endpoints", listener.dependency->lines),
                      .description = "the endpoint " + shown(to_string(endpoint)) + " is where " +
                                     shown(target->owner) + " listens"});
    }
    for (const OtherDependency* other : fallback_dependencies(*listener.dependency)) {
      if (!named.contains(other->name)) continue;
      ways.push_back(
          {.target = named.at(other->name),
           .line = other->line,
           .description = "an endpoint behind the fallback " + shown(other->name) + " leads back here"});
    }
  }
  return passages;
}

/// One dependency may call through another, so only a cycle is wrong. The search keeps its own stack,
/// because a chain can be as long as the file.
void check_loops(const Passages& passages, Report& report) {
  struct Step {
    const Listener* listener;
    std::size_t next;
  };
  std::map<const Listener*, bool> on_path;
  std::vector<Step> path;
  const auto visit = [&](const Listener* listener) {
    if (on_path.emplace(listener, true).second) path.push_back({.listener = listener, .next = 0});
  };
  for (const auto& start : passages) {
    for (visit(start.first); !path.empty();) {
      const auto& ways = passages.at(path.back().listener);
      if (path.back().next == ways.size()) {
        on_path[path.back().listener] = false;
        path.pop_back();
        continue;
      }
      const Passage& way = ways[path.back().next++];
      if (const auto seen = on_path.find(way.target); seen != on_path.end() && seen->second)
        report.add(way.line, way.description + ", so calls would loop for ever; name the real server");
      visit(way.target);
    }
  }
}

}  // namespace

void check_policy(const PolicySettings& policy, const Lines& lines, Report& report) {
  auto flaws = flaws_in(policy);
  // To the core, a limit without a rate is no limit. A file that asks for one has forgotten the rate.
  if (lines.contains("rate_limit") && policy.rate_limit.enabled && !policy.rate_limit.rate) {
    flaws.push_back({.key = "rate_limit.rate", .message = "must be set, as in 100/s"});
  }
  add_misnamed_tenants(policy, flaws);
  for (const Flaw& flaw : flaws) {
    const int line = line_of(flaw.key, lines);
    if (line != unreadable && !follows_from_another(flaw, lines))
      report.add(line, shown(flaw.key) + " " + flaw.message);
  }
}

void check_listeners(const File& file, Report& report) {
  const auto listeners = listeners_of(file);
  Sockets sockets;
  for (const Listener& listener : listeners) {
    const Listener* other = sockets.claim(listener);
    if (other == nullptr) continue;
    const auto [first, second] = std::ranges::minmax({other, &listener}, {}, &Listener::line);
    report.add(second->line, shown(second->owner) + " cannot listen on " + to_string(second->address) +
                                 ", which " + shown(first->owner) + " takes on line " +
                                 std::to_string(first->line) + "; give each its own port");
  }
  // A loop of fallbacks alone is already reported, with its path.
  check_loops(passages_between(listeners, sockets, report.empty()), report);
}

}  // namespace ballast::config

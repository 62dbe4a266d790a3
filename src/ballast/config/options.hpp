#pragma once

#include "ballast/config/model.hpp"
#include "ballast/config/table.hpp"

namespace ballast::config {

/// An item of `endpoints`.
struct Endpoint {
  Address address{};
  std::string zone{};
};

/// Every key that a file may hold.
struct Options {
  Table<File> file;
  Table<Rules> rules;
  Table<Dependency> dependency;
  Table<Gateway> gateway;
  Table<GatewayRoute> gateway_route;
  Table<Child> supervisor;
  Table<Child> child;
  Table<ChildProbe> child_probe;
  Table<Route> route;
  Table<Fallback> fallback;
  Table<StaticReply> static_reply;
  Table<QueuedDelivery> queue;
  Table<Endpoint> endpoint;
  Table<Probe> health_check;
  Table<TenantSettings> tenant;
};

[[nodiscard]] const Options& options();

// The parts of `options()` that belong to the core.
[[nodiscard]] Table<PolicySettings> policy_keys();
[[nodiscard]] Table<TenantSettings> tenant_keys();

// Those that are about connections.
[[nodiscard]] Table<Dependency> connection_keys();
[[nodiscard]] Table<Gateway> gateway_keys();
[[nodiscard]] Table<GatewayRoute> gateway_route_keys();
[[nodiscard]] Table<Drain> drain_keys();

}  // namespace ballast::config

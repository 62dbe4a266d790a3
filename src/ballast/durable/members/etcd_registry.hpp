#pragma once

#include <utility>

#include "ballast/durable/leases/etcd_gateway.hpp"
#include "ballast/durable/members/registry.hpp"

namespace ballast::durable {

/// A key for each registration, under one of etcd's own leases, with the zone as its value:
///
///     ballast/members/"SERVICE"/ENDPOINT
///
/// The service is quoted as in JSON, so that no name is the start of another.
class EtcdRegistry final : public Registry {
 public:
  EtcdRegistry(EtcdCluster cluster, Duration patience) : gateway_{std::move(cluster), patience} {}

  Answer<void> enrol(const Registration& registration, Duration ttl) override;
  Answer<void> withdraw() override;
  Answer<Registrations> list(const std::set<std::string>& services, Instant now) override;

 private:
  EtcdGateway gateway_;
  std::int64_t lease_ = 0;
};

}  // namespace ballast::durable

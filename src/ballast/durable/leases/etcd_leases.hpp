#pragma once

#include <utility>

#include "ballast/durable/leases/etcd_gateway.hpp"
#include "ballast/durable/leases/lease_store.hpp"

namespace ballast::durable {

/// Leases in etcd, with two keys for each:
///
///     ballast/leases/NAME   "TOKEN HOLDER", under one of etcd's own leases, whose number is the grant's `id`
///     ballast/tokens/NAME   the highest token, never deleted
///
/// A key's revision would also rise with each grant, but could not be raised after restoring a snapshot.
class EtcdLeases final : public LeaseStore {
 public:
  EtcdLeases(EtcdCluster cluster, Duration patience) : gateway_{std::move(cluster), patience} {}

  Answer<std::optional<Grant>> grant(const Bid& bid) override;
  Answer<bool> renew(const Grant& grant) override;
  Answer<void> release(const Grant& grant) override;
  Answer<std::vector<LeaseRecord>> list(std::string_view prefix) override;
  Answer<std::int64_t> raise(std::string_view name, std::int64_t floor) override;

 private:
  EtcdGateway gateway_;
};

}  // namespace ballast::durable

#include "ballast/durable/leases/lease_store.hpp"

#include "ballast/durable/leases/etcd_leases.hpp"
#include "ballast/durable/leases/sql_leases.hpp"

namespace ballast::durable {

Answer<std::unique_ptr<LeaseStore>> open_lease_store(std::string_view location, Duration patience) {
  if (!location.starts_with("etcd")) return std::make_unique<SqlLeases>(std::string{location}, patience);
  Answer<EtcdCluster> cluster = EtcdCluster::at(location);
  if (!cluster) return std::unexpected{cluster.error()};
  return std::make_unique<EtcdLeases>(std::move(*cluster), patience);
}

}  // namespace ballast::durable

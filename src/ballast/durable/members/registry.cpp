#include "ballast/durable/members/registry.hpp"

#include "ballast/durable/members/etcd_registry.hpp"
#include "ballast/durable/members/sql_registry.hpp"

namespace ballast::durable {

Answer<std::unique_ptr<Registry>> open_registry(std::string_view location, Duration patience) {
  if (!location.starts_with("etcd")) return std::make_unique<SqlRegistry>(std::string{location}, patience);
  Answer<EtcdCluster> cluster = EtcdCluster::at(location);
  if (!cluster) return std::unexpected{cluster.error()};
  return std::make_unique<EtcdRegistry>(std::move(*cluster), patience);
}

}  // namespace ballast::durable

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ballast/durable/job.hpp"

namespace ballast::durable {

/// Where an etcd cluster is, and how to be let in.
struct EtcdCluster {
  /// Reads `etcd://HOST:PORT,…` or `etcds://…`, and takes the rest from the BALLAST_ETCD_ variables.
  [[nodiscard]] static Answer<EtcdCluster> at(std::string_view location);

  /// Such as "https://10.0.0.1:2379".
  std::vector<std::string> members{};
  std::string user{};
  std::string password{};
  // Paths of PEM files, each empty if it is not set.
  std::string authority{};
  std::string certificate{};
  std::string key{};
};

}  // namespace ballast::durable

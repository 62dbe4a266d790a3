find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(CURL REQUIRED)

ballast_layer(leases USES ballast::durable HIDES Boost::json CURL::libcurl OpenSSL::Crypto SOURCES
  candidate.cpp
  etcd_cluster.cpp
  etcd_gateway.cpp
  etcd_leases.cpp
  holder.cpp
  lease_store.cpp
  sql_leases.cpp)

find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(CURL REQUIRED)

ballast_layer(leases USES ballast::durable HIDES Boost::json ${CMAKE_DL_LIBS} OpenSSL::Crypto SOURCES
  candidate.cpp
  etcd_cluster.cpp
  etcd_gateway.cpp
  etcd_leases.cpp
  holder.cpp
  lease_store.cpp
  sql_leases.cpp)
# libcurl is loaded on demand, so only its headers are needed here.
target_include_directories(ballast_leases SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})

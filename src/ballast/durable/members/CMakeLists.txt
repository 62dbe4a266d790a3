find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)

ballast_layer(members USES ballast::leases HIDES Boost::json SOURCES
  etcd_registry.cpp
  registrar.cpp
  registry.cpp
  sql_registry.cpp)

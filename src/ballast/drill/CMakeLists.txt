find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(fmt REQUIRED)

ballast_layer(drill
  SOURCES drill.cpp link.cpp load.cpp post.cpp status.cpp
  USES ballast::drill_rules
  HIDES ballast::http ballast::traffic Boost::json fmt::fmt)

find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(fmt REQUIRED)

ballast_layer(drill_rules
  SOURCES bounds.cpp experiment.cpp json.cpp junit.cpp keys.cpp page.cpp plan.cpp tally.cpp
  USES ballast::config ballast::report ballast::scenario
  HIDES Boost::json fmt::fmt)

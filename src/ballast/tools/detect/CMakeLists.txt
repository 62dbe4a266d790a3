ballast_layer(detect
  SOURCES advice.cpp layout.cpp moment.cpp quality.cpp trace.cpp
  USES ballast::config)

find_package(fmt REQUIRED)

ballast_layer(import
  SOURCES breaker.cpp instance.cpp limits.cpp modules.cpp profiles.cpp properties.cpp resilience4j.cpp retry.cpp writer.cpp
  USES ballast::config
  HIDES fmt::fmt)

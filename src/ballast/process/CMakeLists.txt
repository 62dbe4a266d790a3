ballast_layer(process
  SOURCES descendants.cpp family.cpp process.cpp program.cpp reaper.cpp warden.cpp warden_orders.cpp
  USES ballast::net)

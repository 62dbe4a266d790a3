ballast_layer(traffic SOURCES arrivals.cpp USES ballast::core ballast::net)

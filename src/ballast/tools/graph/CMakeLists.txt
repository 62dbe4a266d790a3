ballast_layer(graph SOURCES graph.cpp USES ballast::config)

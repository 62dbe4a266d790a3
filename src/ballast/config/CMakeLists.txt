ballast_layer(config SOURCES model.cpp USES ballast::core)

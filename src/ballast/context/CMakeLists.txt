ballast_layer(context SOURCES facts.cpp tie.cpp USES ballast::core)

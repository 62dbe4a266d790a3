ballast_layer(context UNITY SOURCES facts.cpp tie.cpp USES ballast::core)

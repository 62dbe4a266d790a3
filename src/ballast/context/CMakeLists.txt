ballast_layer(context SOURCES facts.cpp replies.cpp retry_after.cpp tie.cpp USES ballast::core)

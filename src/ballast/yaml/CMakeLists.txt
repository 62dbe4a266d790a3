ballast_layer(yaml SOURCES policies.cpp USES ballast::ballast HIDES ballast::config)

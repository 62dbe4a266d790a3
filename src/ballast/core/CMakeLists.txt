ballast_layer(core SOURCES settings.cpp)

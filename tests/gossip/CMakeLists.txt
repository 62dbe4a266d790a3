ballast_test(gossip USES ballast::core SOURCES group_test.cpp messages_test.cpp)

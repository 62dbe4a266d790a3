ballast_test(gossip USES ballast::core SOURCES flaps_test.cpp group_test.cpp messages_test.cpp)

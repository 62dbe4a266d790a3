ballast_test(detect SOURCES advice_test.cpp trace_test.cpp USES ballast::detect)

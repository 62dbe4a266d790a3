ballast_test(simulate USES ballast::simulate SOURCES
  examples_test.cpp hops_test.cpp output_test.cpp parts_test.cpp problems_test.cpp services_test.cpp)
target_compile_definitions(simulate_test PRIVATE BALLAST_SOURCE="${PROJECT_SOURCE_DIR}")

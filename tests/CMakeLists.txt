find_package(GTest REQUIRED)

# ballast_test(NAME SOURCES file... USES target...) makes the program NAME_test, and one CTest test of it.
function(ballast_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;USES")
  add_executable(${name}_test ${test_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${test_USES} GTest::gmock GTest::gtest_main)
  ballast_configure(${name}_test)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()
add_subdirectory(config)

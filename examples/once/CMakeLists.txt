find_package(SQLite3 REQUIRED)

foreach(name IN ITEMS exactly_once fence keys states tokens versions)
  ballast_example(${name} "ballast::once;SQLite::SQLite3")
endforeach()
# It leaves a file behind.
set_tests_properties(example_keys PROPERTIES WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

find_package(SQLite3 REQUIRED)

foreach(name IN ITEMS exactly_once fence keys lease states tokens versions)
  ballast_example(${name} "ballast::once;SQLite::SQLite3")
endforeach()
# These leave a file behind.
set_tests_properties(example_keys example_lease PROPERTIES WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

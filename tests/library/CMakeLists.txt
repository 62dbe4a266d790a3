ballast_test(library SOURCES blocking_test.cpp classifier_test.cpp context_test.cpp pool_test.cpp stale_copies_test.cpp time_test.cpp
  USES ballast::ballast)
set(tests library_test)

if(BALLAST_ASIO)
  ballast_test(library_asio SOURCES asio_test.cpp USES ballast::asio)
  list(APPEND tests library_asio_test)
endif()
if(BALLAST_YAML)
  ballast_test(library_yaml SOURCES yaml_test.cpp USES ballast::yaml)
  list(APPEND tests library_yaml_test)
endif()

# They run for less time than optimising them would take.
foreach(test IN LISTS tests)
  target_compile_options(${test} PRIVATE -O0)
endforeach()

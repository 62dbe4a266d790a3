# A project of its own would have to repeat a sanitizer's flags, and would learn nothing more by it.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Release")
  return()
endif()

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME package_clean COMMAND ${CMAKE_COMMAND} -E rm -rf ${prefix})
add_test(NAME package_install
  COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --component library --prefix ${prefix})
set_tests_properties(package_clean package_install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(package_install PROPERTIES DEPENDS package_clean)

# consumer_test(NAME option...) configures, builds and runs the consumer project, unoptimised.
function(consumer_test name)
  add_test(NAME package_${name} COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumer ${CMAKE_CURRENT_BINARY_DIR}/${name}
    --build-generator ${CMAKE_GENERATOR}
    --build-options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                    -DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER} ${ARGN}
    --test-command ${CMAKE_CTEST_COMMAND} --output-on-failure --no-tests=error)
endfunction()

consumer_test(fetched -DFETCH_FROM=${PROJECT_SOURCE_DIR})
consumer_test(found -DCMAKE_PREFIX_PATH=${prefix})
set_tests_properties(package_found PROPERTIES FIXTURES_REQUIRED installed)
if(BALLAST_ONCE)
  consumer_test(once_fetched -DFETCH_FROM=${PROJECT_SOURCE_DIR} -DBALLAST_ONCE=ON)
  consumer_test(once_found -DCMAKE_PREFIX_PATH=${prefix} -DBALLAST_ONCE=ON)
  set_tests_properties(package_once_found PROPERTIES FIXTURES_REQUIRED installed)
endif()
if(BALLAST_CURL AND BALLAST_GRPC)
  consumer_test(clients -DCMAKE_PREFIX_PATH=${prefix} -DWITH_CLIENTS=ON)
  set_tests_properties(package_clients PROPERTIES FIXTURES_REQUIRED installed)
endif()
if(BALLAST_ASIO AND BALLAST_YAML)
  consumer_test(components -DCMAKE_PREFIX_PATH=${prefix} -DWITH_COMPONENTS=ON)
  set_tests_properties(package_components PROPERTIES FIXTURES_REQUIRED installed)
endif()

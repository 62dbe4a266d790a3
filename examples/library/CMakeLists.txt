# Each example exits with 0 only if it saw what it set out to show.
function(ballast_example name uses)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE ${uses})
  target_compile_options(example_${name} PRIVATE -O0) # they run for less time than optimising would take
  ballast_configure(example_${name})
  add_test(NAME example_${name} COMMAND example_${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

ballast_example(blocking ballast::ballast)
ballast_example(thread_pool ballast::ballast)
ballast_example(virtual_time ballast::ballast)
if(BALLAST_ASIO)
  ballast_example(asio ballast::asio)
endif()
if(BALLAST_YAML)
  ballast_example(from_yaml ballast::yaml)
endif()

add_executable(library_bench allocations.cpp async_calls.cpp main.cpp)
target_link_libraries(library_bench PRIVATE ballast::asio)
ballast_configure(library_bench)
# The replaced allocation functions must not be inlined into what they count.
set_target_properties(library_bench PROPERTIES UNITY_BUILD OFF)

if(TARGET web_server AND TARGET inventory_server)
  add_executable(clients_bench clients.cpp)
  target_link_libraries(clients_bench PRIVATE inventory_server web_server)
  ballast_configure(clients_bench)
endif()

add_subdirectory(servers)

if(BALLAST_CURL)
  ballast_example(curl web_server)
endif()
if(BALLAST_GRPC)
  ballast_example(grpc inventory_server)
endif()

# They run for less time than optimising them would take.
if(BALLAST_CURL AND BALLAST_YAML)
  ballast_test(curl SOURCES curl_messages_test.cpp curl_sending_test.cpp USES web_server ballast::yaml)
  target_compile_options(curl_test PRIVATE -O0)
endif()
if(BALLAST_GRPC)
  ballast_test(grpc SOURCES grpc_messages_test.cpp grpc_sending_test.cpp USES inventory_server)
  target_compile_options(grpc_test PRIVATE -O0)
endif()

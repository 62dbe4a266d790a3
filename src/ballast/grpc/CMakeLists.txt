if(NOT TARGET gRPC::grpc++)
  find_package(gRPC CONFIG REQUIRED GLOBAL)
endif()

ballast_layer(grpc USES ballast::ballast gRPC::grpc++ SOURCES
  channels.cpp
  driver.cpp
  metadata.cpp
  poller.cpp)

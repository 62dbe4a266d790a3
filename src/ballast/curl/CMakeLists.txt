find_package(CURL 7.87 REQUIRED)

ballast_layer(curl USES ballast::ballast CURL::libcurl SOURCES
  client.cpp
  driver.cpp
  message.cpp
  origin.cpp
  session.cpp
  transfer.cpp)

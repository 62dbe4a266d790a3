find_package(PkgConfig REQUIRED)
pkg_check_modules(libuv REQUIRED IMPORTED_TARGET GLOBAL libuv>=1.44)

ballast_layer(net
  SOURCES address.cpp buffer.cpp dial.cpp host.cpp listener.cpp loop.cpp socket.cpp timer.cpp
  USES PkgConfig::libuv)

find_package(PkgConfig REQUIRED)
pkg_check_modules(libuv REQUIRED IMPORTED_TARGET GLOBAL libuv>=1.44)
pkg_check_modules(liburing REQUIRED IMPORTED_TARGET GLOBAL liburing>=2.2)

ballast_layer(net
  SOURCES address.cpp buffer.cpp courier.cpp dial.cpp host.cpp listener.cpp loop.cpp socket.cpp timer.cpp
  USES PkgConfig::libuv
  HIDES PkgConfig::liburing)
ballast_optimise_whole(ballast_net)

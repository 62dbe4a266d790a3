find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libuv REQUIRED IMPORTED_TARGET GLOBAL libuv>=1.44.2)
pkg_check_modules(liburing REQUIRED IMPORTED_TARGET GLOBAL liburing>=2.3)

ballast_layer(net
  SOURCES address.cpp blackout.cpp buffer.cpp courier.cpp datagrams.cpp dial.cpp handshake.cpp host.cpp listener.cpp
          loop.cpp ring.cpp
          socket.cpp socket_tls.cpp target.cpp timer.cpp tls/certificate.cpp tls/context.cpp tls/diagnosis.cpp
          tls/openssl.cpp tls/pem_file.cpp tls/session.cpp
  USES PkgConfig::libuv
  HIDES OpenSSL::SSL PkgConfig::liburing)
ballast_optimise_whole(ballast_net)

find_package(Python3 REQUIRED)

ballast_test(leases USES ballast::members ballast::once
  SOURCES contract_test.cpp holder_test.cpp lease_test.cpp registry_test.cpp tenure_test.cpp)
target_compile_options(leases_test PRIVATE -O0) # it waits for stores, and not for its own code
set_property(TARGET leases_test
  PROPERTY CROSSCOMPILING_EMULATOR ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/servers postgres etcd --)

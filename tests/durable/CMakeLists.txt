find_package(PostgreSQL REQUIRED)
find_package(Python3 REQUIRED)
find_package(SQLite3 REQUIRED)

ballast_test(durable USES ballast::once PostgreSQL::PostgreSQL SQLite::SQLite3 SOURCES
  guards_test.cpp
  key_steps_test.cpp
  keys_test.cpp
  queue_test.cpp
  sql_test.cpp
  store_test.cpp
  transaction_test.cpp)
target_compile_options(durable_test PRIVATE -O0) # it waits for databases, and not for its own code

# CTest puts the emulator before the program's name.
set(servers postgres)
set_property(TARGET durable_test
  PROPERTY CROSSCOMPILING_EMULATOR ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/servers ${servers} --)

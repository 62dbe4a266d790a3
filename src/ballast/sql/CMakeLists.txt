find_package(PostgreSQL REQUIRED)
find_package(SQLite3 REQUIRED)

ballast_layer(sql USES ballast::core HIDES PostgreSQL::PostgreSQL SQLite::SQLite3 SOURCES
  host_clock.cpp
  location.cpp
  postgres.cpp
  postgres_values.cpp
  sqlite.cpp
  writer_lock.cpp)

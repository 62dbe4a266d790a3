find_package(PostgreSQL REQUIRED)
find_package(SQLite3 REQUIRED)

ballast_layer(sql USES ballast::core HIDES ${CMAKE_DL_LIBS} SQLite::SQLite3 SOURCES
  checkpoints.cpp
  host_clock.cpp
  location.cpp
  postgres.cpp
  postgres_link.cpp
  postgres_values.cpp
  sqlite.cpp
  writer_lock.cpp)
# libpq is loaded on demand, so only its header is needed here.
target_include_directories(ballast_sql SYSTEM PRIVATE ${PostgreSQL_INCLUDE_DIRS})

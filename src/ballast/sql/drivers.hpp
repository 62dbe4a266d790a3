#pragma once

#include "ballast/sql/connection.hpp"

namespace ballast::sql {

[[nodiscard]] std::unique_ptr<Connection> open_sqlite(const std::string& path, Duration patience);
[[nodiscard]] std::unique_ptr<Connection> open_postgres(const std::string& url, Duration patience);
[[nodiscard]] std::string shown_postgres(const std::string& url);

}  // namespace ballast::sql

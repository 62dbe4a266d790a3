#pragma once

#include "ballast/sql/connection.hpp"

namespace ballast::durable {

// Both throw `sql::Error`, of the kind `unusable` if a newer version of Ballast made the tables.

/// Zero if there are no tables.
[[nodiscard]] std::int64_t schema_version(sql::Connection& connection);

/// Creates Ballast's tables, or brings them up to this version, in a transaction of its own.
void install_schema(sql::Connection& connection);

}  // namespace ballast::durable

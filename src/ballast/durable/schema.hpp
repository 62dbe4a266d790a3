#pragma once

#include "ballast/sql/connection.hpp"

namespace ballast::durable {

/// Creates Ballast's tables, or brings them up to this version, in a transaction of its own. Throws
/// `sql::Error`, of the kind `unusable` if a newer version made them.
void install_schema(sql::Connection& connection);

}  // namespace ballast::durable

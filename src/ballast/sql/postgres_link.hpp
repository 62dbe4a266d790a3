#pragma once

#include <memory>
#include <string>

#include "ballast/core/time.hpp"
#include "ballast/sql/libpq.hpp"

// Reaching a PostgreSQL server. libpq's own limits on waiting follow the wall clock, and these do not.

namespace ballast::sql::postgres {

struct Free {
  void operator()(PGconn* connection) const { PQfinish(connection); }
  void operator()(PGresult* result) const { PQclear(result); }
  void operator()(PQconninfoOption* options) const { PQconninfoFree(options); }
};

using Link = std::unique_ptr<PGconn, Free>;
using Options = std::unique_ptr<PQconninfoOption, Free>;

/// Connects to the first of the URL's hosts that takes writes, or throws `Error`. Each address has the URL's
/// `connect_timeout` to answer in, or else `patience`.
[[nodiscard]] Link connect(const std::string& url, Duration patience);

/// Waits for one of `poll`'s events on its socket. False if the deadline came first.
[[nodiscard]] bool wait_on(PGconn* connection, short events, Instant deadline);

[[nodiscard]] inline Error no_answer() { return {Error::Kind::failed, "the server did not answer in time"}; }

/// The first line of libpq's last message.
[[nodiscard]] std::string complaint_of(PGconn* connection);

/// Empty if it is not set, or there are no options.
[[nodiscard]] std::string option_in(const Options& options, std::string_view name);

}  // namespace ballast::sql::postgres

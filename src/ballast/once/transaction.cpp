#include "ballast/once/transaction.hpp"

#include <string>
#include <utility>

#include "ballast/durable/fence.hpp"
#include "ballast/durable/schema.hpp"
#include "ballast/durable/sweeper.hpp"

namespace ballast {
namespace {

void install_through(sql::Connection& connection) {
  if (connection.in_transaction())
    throw std::logic_error{"install_tables commits a transaction of its own: call it before BEGIN"};
  durable::install_schema(connection);
}

void require_open(const sql::Connection& connection) {
  if (!connection.in_transaction())
    throw std::logic_error{"the connection has no open transaction: it was never begun, or has ended"};
}

}  // namespace

void install_tables(sqlite3* connection) { install_through(*sql::borrow(connection)); }
void install_tables(pg_conn* connection) { install_through(*sql::borrow(connection)); }

Transaction::Transaction(std::unique_ptr<sql::Connection> connection) : connection_{std::move(connection)} {
  require_open(*connection_);
}

sql::Connection& Transaction::connection() const {
  require_open(*connection_);
  return *connection_;
}

StaleToken::StaleToken(std::string_view lease, std::int64_t token, std::int64_t highest)
    : std::runtime_error{std::string{lease} + ": stale-token: " + std::to_string(token) + " is lower than " +
                         std::to_string(highest)},
      highest_{highest} {}

void check_fence(const Transaction& transaction, std::string_view lease, std::int64_t token) {
  if (lease.empty() || token < 1)
    throw std::invalid_argument{"check_fence needs the name of a lease, and a token of at least 1"};
  const std::int64_t highest = durable::raise_fence(transaction.connection(), lease, token);
  if (highest > token) throw StaleToken{lease, token, highest};
}

bool remove_expired(const Transaction& transaction) { return durable::sweep(transaction.connection()); }

}  // namespace ballast

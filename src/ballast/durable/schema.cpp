#include "ballast/durable/schema.hpp"

#include <array>
#include <string>

#include "ballast/durable/digest.hpp"

namespace ballast::durable {
namespace {

/// Each takes the tables from the version before it. One that has been released is never changed. Times are
/// in milliseconds, by the store's clock.
constexpr auto migrations = std::to_array<std::string_view>({R"(
  CREATE TABLE ballast_secret (secret {bytes} NOT NULL);

  CREATE TABLE ballast_owners (id BIGINT PRIMARY KEY, until BIGINT NOT NULL);

  CREATE TABLE ballast_keys (
    id {bytes} PRIMARY KEY, request {bytes} NOT NULL, caller {bytes} NOT NULL,
    owner BIGINT NOT NULL, run BIGINT NOT NULL, reruns BIGINT NOT NULL DEFAULT 0,
    created BIGINT NOT NULL, until BIGINT NOT NULL, expires BIGINT NOT NULL DEFAULT 0,
    ttl BIGINT NOT NULL, archive BIGINT NOT NULL, status BIGINT,
    service {bytes} NOT NULL, scope {bytes} NOT NULL, name {bytes} NOT NULL, summary {bytes} NOT NULL,
    reply {bytes});
  CREATE INDEX ballast_keys_by_expiry ON ballast_keys (expires);
  CREATE TABLE ballast_large_replies (id {bytes} PRIMARY KEY, reply {bytes} NOT NULL);
  CREATE TABLE ballast_archived_keys (
    id {bytes} NOT NULL, run BIGINT NOT NULL, created BIGINT NOT NULL, expires BIGINT NOT NULL, status BIGINT,
    service {bytes} NOT NULL, scope {bytes} NOT NULL, name {bytes} NOT NULL, summary {bytes} NOT NULL,
    PRIMARY KEY (id, run));
  CREATE INDEX ballast_archived_keys_by_expiry ON ballast_archived_keys (expires);

  CREATE TABLE ballast_spent_tokens (id {bytes} PRIMARY KEY, run BIGINT NOT NULL, expires BIGINT NOT NULL);
  CREATE INDEX ballast_spent_tokens_by_expiry ON ballast_spent_tokens (expires);

  CREATE TABLE ballast_queue (
    id {bytes} PRIMARY KEY, queue {bytes} NOT NULL, place BIGINT NOT NULL, name {bytes} NOT NULL UNIQUE,
    lane {bytes} NOT NULL, request {bytes} NOT NULL, caller {bytes} NOT NULL,
    created BIGINT NOT NULL, due BIGINT NOT NULL, gives_up BIGINT NOT NULL, expires BIGINT,
    max_age BIGINT NOT NULL, ttl BIGINT NOT NULL, owner BIGINT NOT NULL DEFAULT 0, run BIGINT NOT NULL DEFAULT 0,
    attempts BIGINT NOT NULL DEFAULT 0, abandoned BIGINT NOT NULL DEFAULT 0, repeatable BIGINT NOT NULL,
    executed BIGINT NOT NULL, status BIGINT NOT NULL DEFAULT 0, reason {bytes} NOT NULL,
    sent_key {bytes} NOT NULL, summary {bytes} NOT NULL, peer {bytes} NOT NULL);
  CREATE INDEX ballast_queue_by_due ON ballast_queue (queue, due, place) WHERE expires IS NULL;
  CREATE INDEX ballast_queue_by_lane ON ballast_queue (lane, place) WHERE expires IS NULL;
  CREATE INDEX ballast_queue_by_expiry ON ballast_queue (expires) WHERE expires IS NOT NULL;
  CREATE TABLE ballast_queued_messages (id {bytes} PRIMARY KEY, expires BIGINT, message {bytes} NOT NULL);
  CREATE INDEX ballast_queued_messages_by_expiry ON ballast_queued_messages (expires) WHERE expires IS NOT NULL;
  CREATE TABLE ballast_queue_ends (queue {bytes} PRIMARY KEY, place BIGINT NOT NULL);

  CREATE TABLE ballast_fences (lease {bytes} PRIMARY KEY, highest BIGINT NOT NULL);
  CREATE TABLE ballast_fenced_writes (
    id BIGINT PRIMARY KEY, lease {bytes} NOT NULL, token BIGINT NOT NULL, expires BIGINT NOT NULL);
  CREATE INDEX ballast_fenced_writes_by_token ON ballast_fenced_writes (lease, token);
  CREATE TABLE ballast_leases (
    name {bytes} PRIMARY KEY, id BIGINT NOT NULL, token BIGINT NOT NULL, holder {bytes} NOT NULL,
    expires BIGINT NOT NULL);

  CREATE TABLE ballast_changes (
    id {bytes} PRIMARY KEY, subject {bytes} NOT NULL, number BIGINT NOT NULL, was {bytes} NOT NULL,
    became {bytes} NOT NULL, request {bytes} NOT NULL, created BIGINT NOT NULL, expires BIGINT NOT NULL);
  CREATE INDEX ballast_changes_in_order ON ballast_changes (subject, number);
  CREATE INDEX ballast_changes_by_expiry ON ballast_changes (expires);

  CREATE TABLE ballast_members (
    service {bytes} NOT NULL, endpoint {bytes} NOT NULL, zone {bytes} NOT NULL, owner BIGINT NOT NULL,
    ttl BIGINT NOT NULL, renewed BIGINT NOT NULL, PRIMARY KEY (service, endpoint));
)"});

constexpr auto newest = static_cast<std::int64_t>(migrations.size());

void run_script(sql::Connection& connection, std::string_view script) {
  for (std::size_t end = script.find(';'); end != std::string_view::npos; end = script.find(';')) {
    connection.run(script.substr(0, end));
    script.remove_prefix(end + 1);
  }
}

void migrate(sql::Connection& connection) {
  // Replicas start together. The number is "ballast" in ASCII.
  if (connection.dialect() == sql::Dialect::postgres)
    connection.run("SELECT 1 FROM pg_advisory_xact_lock(27691695955604340)");
  const std::int64_t found = schema_version(connection);
  if (found == 0) connection.run("CREATE TABLE ballast_schema (version BIGINT PRIMARY KEY)");
  for (std::int64_t version = found; version < newest; ++version) {
    run_script(connection, migrations.at(static_cast<std::size_t>(version)));
    connection.run("INSERT INTO ballast_schema VALUES ($1)", {version + 1});
  }
  // Compressing a large reply would take longer than writing it, and a whole group of steps would wait.
  if (found == 0 && connection.dialect() == sql::Dialect::postgres)
    connection.run("ALTER TABLE ballast_large_replies ALTER reply SET STORAGE EXTERNAL");
  if (found == 0) connection.run("INSERT INTO ballast_secret VALUES ($1)", {Digest::random().value()});
}

}  // namespace

std::int64_t schema_version(sql::Connection& connection) {
  const bool exists = !connection
                           .run(connection.dialect() == sql::Dialect::sqlite
                                    ? "SELECT 1 FROM sqlite_master WHERE name = 'ballast_schema'"
                                    : "SELECT 1 FROM pg_tables WHERE tablename = 'ballast_schema'"
                                      " AND schemaname = ANY (current_schemas(false))")
                           .empty();
  const std::int64_t version =
      exists ? connection.run("SELECT max(version) FROM ballast_schema")[0].integer(0) : 0;
  if (version > newest) {
    throw sql::Error{sql::Error::Kind::unusable, "its tables are of version " + std::to_string(version) +
                                                     ", and this Ballast knows only up to " +
                                                     std::to_string(newest) + "; upgrade Ballast"};
  }
  return version;
}

void install_schema(sql::Connection& connection) {
  if (schema_version(connection) == newest) return;
  connection.begin(sql::Access::write);
  try {
    migrate(connection);
    connection.commit();
  } catch (const sql::Error&) {
    connection.roll_back();
    throw;
  }
}

}  // namespace ballast::durable

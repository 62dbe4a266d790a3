#include "ballast/durable/leases/sql_leases.hpp"

#include "ballast/durable/digest.hpp"
#include "ballast/durable/fence.hpp"

namespace ballast::durable {
namespace {

bool is_held(sql::Connection& connection, std::string_view name) {
  return !connection
              .run("SELECT 1 FROM ballast_leases WHERE name = $1 AND expires > {now}", {sql::Bytes{name}})
              .empty();
}

bool occupy(sql::Connection& connection, const Grant& grant, std::string_view holder) {
  const sql::Rows taken = connection.run(
      "INSERT INTO ballast_leases (name, id, token, holder, expires) VALUES ($1, $2, $3, $4, {now} + $5)"
      " ON CONFLICT (name) DO UPDATE"
      " SET id = excluded.id, token = excluded.token, holder = excluded.holder, expires = excluded.expires"
      " WHERE ballast_leases.expires <= {now} RETURNING token",
      {sql::Bytes{grant.name}, grant.id, grant.token, sql::Bytes{holder}, sql::in_milliseconds(grant.ttl)});
  return !taken.empty();
}

LeaseRecord record_of(const sql::Row& row) {
  LeaseRecord record{.name = std::string{row.text(0)}, .highest = row.integer(1)};
  if (const std::chrono::milliseconds left{row.integer(4)}; left.count() > 0)
    record.held = {.token = row.integer(2), .holder = std::string{row.text(3)}, .time_left = left};
  return record;
}

}  // namespace

template <class Work, class T>
Answer<T> SqlLeases::transact(sql::Access access, Work work) {
  T result{};
  const std::optional<Failure> failure =
      session_.transact(access, [&](sql::Connection& connection) { result = work(connection); });
  if (failure) return std::unexpected{*failure};
  return result;
}

Answer<std::optional<Grant>> SqlLeases::grant(const Bid& bid) {
  // Waiters only read, so that they take no lock that the holder or its writes need.
  const Answer<bool> held =
      transact(sql::Access::read, [&](sql::Connection& connection) { return is_held(connection, bid.name); });
  if (!held) return std::unexpected{held.error()};
  if (*held) return std::nullopt;

  std::int64_t highest = 0;
  auto granted = transact(sql::Access::write, [&](sql::Connection& connection) -> std::optional<Grant> {
    highest = raise_fence(connection, bid.name, 0);
    if (highest >= last_token) return std::nullopt;
    Grant grant{.name = bid.name, .ttl = bid.ttl, .token = highest + 1, .id = random_number()};
    if (!occupy(connection, grant, bid.holder)) return std::nullopt;
    raise_fence(connection, bid.name, grant.token);
    return grant;
  });
  if (highest >= last_token) return std::unexpected{out_of_tokens()};
  return granted;
}

Answer<bool> SqlLeases::renew(const Grant& grant) {
  return transact(sql::Access::write, [&](sql::Connection& connection) {
    // The fence is read and not locked, or a long write under the lease would hold up its renewal.
    const sql::Rows renewed = connection.run(
        "UPDATE ballast_leases SET expires = {now} + $3 WHERE name = $1 AND id = $2 AND expires > {now}"
        " AND token >= (SELECT highest FROM ballast_fences WHERE lease = $1) RETURNING token",
        {sql::Bytes{grant.name}, grant.id, sql::in_milliseconds(grant.ttl)});
    return !renewed.empty();
  });
}

Answer<void> SqlLeases::release(const Grant& grant) {
  const std::optional<Failure> failure =
      session_.transact(sql::Access::write, [&](sql::Connection& connection) {
        connection.run("DELETE FROM ballast_leases WHERE name = $1 AND id = $2",
                       {sql::Bytes{grant.name}, grant.id});
      });
  if (failure) return std::unexpected{*failure};
  return {};
}

Answer<std::vector<LeaseRecord>> SqlLeases::list(std::string_view prefix) {
  const std::string first{prefix};
  const std::string end = end_of_names(prefix);
  return transact(sql::Access::read, [&](sql::Connection& connection) {
    std::vector<LeaseRecord> records;
    for (const sql::Row& row : connection.run(
             "SELECT lease, highest, token, holder, expires - {now} FROM ballast_fences"
             " LEFT JOIN ballast_leases ON name = lease WHERE lease >= $1 AND lease < $2 ORDER BY lease",
             {sql::Bytes{first}, sql::Bytes{end}})) {
      records.push_back(record_of(row));
    }
    return records;
  });
}

Answer<std::int64_t> SqlLeases::raise(std::string_view name, std::int64_t floor) {
  return transact(sql::Access::write,
                  [&](sql::Connection& connection) { return raise_fence(connection, name, floor); });
}

}  // namespace ballast::durable

#include "ballast/durable/members/sql_registry.hpp"

#include <algorithm>

namespace ballast::durable {
namespace {

/// Only a process that crashed leaves a row, so it is enough that each new one tidies up.
void delete_abandoned(sql::Connection& connection) {
  connection.run(
      "DELETE FROM ballast_members WHERE (service, endpoint) IN"
      " (SELECT service, endpoint FROM ballast_members WHERE renewed + ttl < {now} - $1 {skip locked})",
      {sql::in_milliseconds(std::chrono::hours{24})});
}

void write_row(sql::Connection& connection, const Registration& registration, std::int64_t owner,
               Duration ttl) {
  connection.run(
      "INSERT INTO ballast_members (service, endpoint, zone, owner, ttl, renewed)"
      " VALUES ($1, $2, $3, $4, $5, {now}) ON CONFLICT (service, endpoint) DO UPDATE"
      " SET zone = excluded.zone, owner = excluded.owner, ttl = excluded.ttl, renewed = excluded.renewed",
      {sql::Bytes{registration.service}, sql::Bytes{registration.endpoint}, sql::Bytes{registration.zone},
       owner, sql::in_milliseconds(ttl)});
}

bool may_register(sql::Connection& connection) {
  return connection.dialect() == sql::Dialect::sqlite ||
         !connection.run("SELECT 1 WHERE has_table_privilege('ballast_members', 'INSERT')").empty();
}

Answer<void> unless(const std::optional<Failure>& failure) {
  if (failure) return std::unexpected{*failure};
  return {};
}

}  // namespace

Answer<void> SqlRegistry::enrol(const Registration& registration, Duration ttl) {
  return unless(session_.transact(sql::Access::write, [&](sql::Connection& connection) {
    if (!std::exchange(has_tidied_, true)) delete_abandoned(connection);
    write_row(connection, registration, owner_, ttl);
  }));
}

/// With a row of its own, so that a fleet's readers do not wait for each other.
Answer<void> SqlRegistry::try_writing() {
  return unless(session_.transact(sql::Access::write, [&](sql::Connection& connection) {
    if (!may_register(connection)) return;  // so it has to believe what it reads
    const Registration trial{.endpoint = std::to_string(owner_)};
    write_row(connection, trial, owner_, {});
    connection.run("DELETE FROM ballast_members WHERE service = $1 AND endpoint = $2",
                   {sql::Bytes{trial.service}, sql::Bytes{trial.endpoint}});
  }));
}

Answer<void> SqlRegistry::withdraw() {
  return unless(session_.transact(sql::Access::write, [&](sql::Connection& connection) {
    connection.run("DELETE FROM ballast_members WHERE owner = $1", {owner_});
  }));
}

Answer<Registrations> SqlRegistry::list(const std::set<std::string>& services, Instant now) {
  std::map<Registration, Sighting> seen;
  const auto note = [&](const std::string& service, const sql::Row& row) {
    const Registration one{
        .service = service, .endpoint = std::string{row.text(0)}, .zone = std::string{row.text(1)}};
    const std::chrono::milliseconds ttl{row.integer(3)};
    Sighting sighting{.renewed = row.integer(2), .until = after(now, ttl)};
    if (const auto earlier = sightings_.find(one); earlier == sightings_.end()) {
      // With nothing to compare it with, the store's clock has to be believed.
      sighting.until -= std::clamp(std::chrono::milliseconds{row.integer(4)}, {}, ttl);
    } else if (earlier->second.renewed == sighting.renewed) {
      sighting = earlier->second;
    }
    seen[one] = sighting;
  };
  const std::optional<Failure> failure =
      session_.transact(sql::Access::read, [&](sql::Connection& connection) {
        for (const std::string& service : services) {
          for (const sql::Row& row :
               connection.run("SELECT endpoint, zone, renewed, ttl, {now} - renewed FROM ballast_members"
                              " WHERE service = $1 ORDER BY renewed DESC LIMIT $2",
                              {sql::Bytes{service}, most_registrations})) {
            note(service, row);
          }
        }
      });
  if (failure) return std::unexpected{*failure};

  Registrations running;
  bool has_new_lapses = false;
  for (auto& [one, sighting] : seen) {
    if (now < sighting.until) {
      running.insert(one);
    } else if (!std::exchange(sighting.has_lapsed, true)) {
      has_new_lapses = true;
    }
  }
  if (const Answer<void> written = has_new_lapses ? try_writing() : Answer<void>{}; !written)
    return std::unexpected{written.error()};
  sightings_ = std::move(seen);
  return running;
}

}  // namespace ballast::durable

#include "ballast/sql/host_clock.hpp"

#include <ctime>
#include <fstream>
#include <optional>

namespace ballast::sql {
namespace {

std::int64_t milliseconds_on(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return (std::int64_t{time.tv_sec} * 1000) + (time.tv_nsec / 1'000'000);
}

const std::string& boot_id() {
  static const std::string id = [] {
    std::string line;
    std::ifstream file{"/proc/sys/kernel/random/boot_id"};
    if (!std::getline(file, line)) throw Error{Error::Kind::unusable, "cannot read the boot id in /proc"};
    return line;
  }();
  return id;
}

std::optional<std::int64_t> stored_offset(Connection& connection) {
  if (connection.run("SELECT 1 FROM sqlite_master WHERE name = 'ballast_clock'").empty()) return std::nullopt;
  const Rows rows = connection.run("SELECT ahead FROM ballast_clock WHERE boot = $1", {boot_id()});
  return rows.empty() ? std::nullopt : std::optional{rows[0].integer(0)};
}

}  // namespace

HostClock::HostClock(Connection& connection) {
  std::optional<std::int64_t> offset = stored_offset(connection);
  if (!offset) {
    const bool alone = !connection.in_transaction();
    if (alone) connection.begin(Access::write);
    connection.run("CREATE TABLE IF NOT EXISTS ballast_clock (boot TEXT PRIMARY KEY, ahead BIGINT NOT NULL)");
    connection.run("INSERT OR IGNORE INTO ballast_clock VALUES ($1, $2)",
                   {boot_id(), milliseconds_on(CLOCK_REALTIME) - milliseconds_on(CLOCK_BOOTTIME)});
    offset = stored_offset(connection);
    if (alone) connection.commit();
  }
  offset_ = offset.value();
}

std::int64_t HostClock::now() const { return milliseconds_on(CLOCK_BOOTTIME) + offset_; }

}  // namespace ballast::sql

#include "ballast/sql/drivers.hpp"

namespace ballast::sql {
namespace {

constexpr std::string_view sqlite_scheme = "sqlite:";

bool is_postgres(std::string_view location) {
  return location.starts_with("postgres://") || location.starts_with("postgresql://");
}

}  // namespace

std::unique_ptr<Connection> open(std::string_view location, Duration patience) {
  if (location.starts_with(sqlite_scheme))
    return open_sqlite(std::string{location.substr(sqlite_scheme.size())}, patience);
  if (is_postgres(location)) return open_postgres(std::string{location}, patience);
  throw Error{Error::Kind::unusable, "its location must start with sqlite: or postgres://"};
}

std::string shown(std::string_view location) {
  if (location.starts_with(sqlite_scheme)) return std::string{location};
  return is_postgres(location) ? shown_postgres(std::string{location}) : "the store";
}

}  // namespace ballast::sql

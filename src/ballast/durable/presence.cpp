#include "ballast/durable/presence.hpp"

namespace ballast::durable {

void Presence::beat(sql::Connection& connection) const {
  connection.run(
      "INSERT INTO ballast_owners VALUES ($1, {now} + $2) ON CONFLICT (id) DO UPDATE SET until = "
      "excluded.until",
      {owner_, sql::in_milliseconds(lasts)});
}

void Presence::depart(sql::Connection& connection) const {
  connection.run("DELETE FROM ballast_owners WHERE id = $1", {owner_});
}

}  // namespace ballast::durable

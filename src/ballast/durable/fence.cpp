#include "ballast/durable/fence.hpp"

#include <algorithm>
#include <map>

namespace ballast::durable {

std::int64_t raise_fence(sql::Connection& connection, std::string_view lease, std::int64_t token) {
  return connection
      .run(
          "INSERT INTO ballast_fences VALUES ($1, $2) ON CONFLICT (lease) DO UPDATE"
          " SET highest = {greatest}(ballast_fences.highest, excluded.highest) RETURNING highest",
          {sql::Bytes{lease}, token})[0]
      .integer(0);
}

void EnterFence::run(sql::Connection& connection, std::span<EnterFence* const> steps) {
  std::map<std::string_view, std::vector<EnterFence*>> by_lease;  // in one order for every process
  for (EnterFence* step : steps) by_lease[step->lease].push_back(step);

  sql::Batch admitted{"id", "lease", "token", "span"};
  for (const auto& [lease, writes] : by_lease) {
    const std::int64_t highest =
        raise_fence(connection, lease, std::ranges::max(writes, {}, &EnterFence::token)->token);
    const bool is_busy = !connection
                              .run(
                                  "SELECT 1 FROM ballast_fenced_writes WHERE lease = $1 AND token < $2 AND "
                                  "expires > {now} LIMIT 1",
                                  {sql::Bytes{lease}, highest})
                              .empty();
    for (EnterFence* write : writes) {
      write->result = is_busy ? Result::wait : Result::admitted;
      if (write->token < highest) write->result = Result::stale;
      if (write->result == Result::admitted) {
        admitted.add(
            {write->number, sql::Bytes{lease}, write->token, sql::in_milliseconds(write->run_limit)});
      }
    }
  }
  connection.run_batch(
      "INSERT INTO ballast_fenced_writes SELECT batch.id, batch.lease, batch.token, {now} + batch.span {from "
      "batch}",
      admitted);
}

void LeaveFence::run(sql::Connection& connection, std::span<LeaveFence* const> steps) {
  sql::Batch batch{"id"};
  for (const LeaveFence* step : steps) batch.add({step->number});
  connection.run_batch("DELETE FROM ballast_fenced_writes WHERE id IN (SELECT batch.id {from batch})", batch);
}

}  // namespace ballast::durable

#pragma once

#include <string>
#include <utility>

#include "ballast/durable/leases/lease_store.hpp"
#include "ballast/durable/session.hpp"

namespace ballast::durable {

/// Leases in SQLite or PostgreSQL. Tokens are counted in the lease's fence, so in the same store a grant
/// shuts out the earlier holders before the new one has written anything.
class SqlLeases final : public LeaseStore {
 public:
  SqlLeases(std::string location, Duration patience) : session_{std::move(location), patience} {}

  Answer<std::optional<Grant>> grant(const Bid& bid) override;
  Answer<bool> renew(const Grant& grant) override;
  Answer<void> release(const Grant& grant) override;
  Answer<std::vector<LeaseRecord>> list(std::string_view prefix) override;
  Answer<std::int64_t> raise(std::string_view name, std::int64_t floor) override;

 private:
  template <class Work, class T = std::invoke_result_t<Work&, sql::Connection&>>
  [[nodiscard]] Answer<T> transact(sql::Access access, Work work);

  Session session_;
};

}  // namespace ballast::durable

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/durable/job.hpp"

namespace ballast::durable {

/// The most bytes in the name of a lease or of its holder.
inline constexpr std::size_t longest_lease_name = 255;
/// No token is higher, so that counting on never overflows.
inline constexpr std::int64_t last_token = std::int64_t{1} << 62U;

/// A request for a lease.
struct Bid {
  std::string name;
  Duration ttl{};
  /// What others are told about the holder. It gives no right: two bids with the same one are still rivals.
  std::string holder{};
};

struct Grant {
  std::string name;
  Duration ttl{};
  std::int64_t token = 0;
  /// Tells this grant from every other, even from one that a restored store gave the same token.
  std::int64_t id = 0;
};

struct LeaseRecord {
  struct Held {
    std::int64_t token = 0;
    std::string holder{};
    Duration time_left{};
  };

  std::string name;
  /// The next grant's token is higher.
  std::int64_t highest = 0;
  std::optional<Held> held{};
};

/// Grants each lease to one holder at a time, and judges by its own clock when that has expired. Every call
/// blocks, and it is for one thread at a time.
class LeaseStore : Pinned {
 public:
  virtual ~LeaseStore() = default;

  /// Nothing if the lease is held. A bid leaves nothing behind that could expire while its sender waits.
  [[nodiscard]] virtual Answer<std::optional<Grant>> grant(const Bid& bid) = 0;
  /// Starts the `ttl` again. False if the grant has ended, or if the lease has been raised above its token.
  [[nodiscard]] virtual Answer<bool> renew(const Grant& grant) = 0;
  /// Does nothing if the grant has ended.
  [[nodiscard]] virtual Answer<void> release(const Grant& grant) = 0;

  /// Every lease that has had a token and whose name starts so, in the order of their bytes.
  [[nodiscard]] virtual Answer<std::vector<LeaseRecord>> list(std::string_view prefix) = 0;
  /// Makes every later token higher than `floor`. Returns the highest so far, which never falls.
  [[nodiscard]] virtual Answer<std::int64_t> raise(std::string_view name, std::int64_t floor) = 0;

 protected:
  /// Sorts after every name that starts with `prefix`, and before every later one.
  [[nodiscard]] static std::string end_of_names(std::string_view prefix) {
    return std::string{prefix}.append(longest_lease_name + 1, '\xff');
  }
  [[nodiscard]] static Failure out_of_tokens() {
    return {.message = "the lease has used its last token; choose another name", .permanent = true};
  }
};

/// `location` is as for `sql::open`, or `etcd://HOST:PORT,…`, or `etcds://` for TLS. It connects when first
/// used, and again after an outage. `patience` bounds each wait for a server.
[[nodiscard]] Answer<std::unique_ptr<LeaseStore>> open_lease_store(std::string_view location,
                                                                   Duration patience = sql::usual_patience);

}  // namespace ballast::durable

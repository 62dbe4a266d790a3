#pragma once

#include <cstdint>
#include <expected>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "ballast/durable/leases/holder.hpp"

namespace ballast::durable {

inline constexpr Duration shortest_lease = std::chrono::seconds{1};
inline constexpr Duration longest_lease = std::chrono::hours{24};

/// Why a lease was not acquired.
struct NoLease {
  enum class Reason : std::uint8_t {
    held,               ///< Another has it.
    store_unavailable,  ///< The store did not answer, or answered too late.
    stopped,            ///< The stop token fired.
    unusable,  ///< Waiting will not help: the store's location, the credentials or the terms are wrong.
  };

  Reason reason = Reason::held;
  std::string message{};
};

/// Why no store would take this name for a lease, if so.
[[nodiscard]] std::optional<std::string> flaw_in_lease_name(std::string_view name);
[[nodiscard]] std::optional<std::string> flaw_in(const Bid& bid);

/// Waits for a lease.
struct Candidate {
  using Outcome = std::expected<std::unique_ptr<Holder>, NoLease>;

  /// Bids at least once, and then until `deadline`, through any outage of the store. A request that is under
  /// way is not interrupted.
  [[nodiscard]] Outcome acquire(std::string_view location) const;
  [[nodiscard]] Outcome acquire(std::unique_ptr<LeaseStore> store) const;

  /// If it names no holder, this host and process are named.
  Bid bid;
  std::stop_token stop{};
  Instant deadline = never;
  /// Told why it has to wait, and again whenever that changes.
  std::function<void(const NoLease&)> on_wait{};
  Holder::OnChange on_change{};
};

}  // namespace ballast::durable

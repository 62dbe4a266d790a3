#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ballast/durable/digest.hpp"
#include "ballast/durable/job.hpp"

// `ballast_fences` has the highest token of each lease, in a row that is never deleted.

namespace ballast::durable {

/// Returns the highest token, which is now at least `token`. Its row stays locked until the transaction ends.
std::int64_t raise_fence(sql::Connection& connection, std::string_view lease, std::int64_t token);

/// Admits a write that happens outside the store.
struct EnterFence {
  static constexpr Rank rank = Rank::enter_fence;
  static void run(sql::Connection& connection, std::span<EnterFence* const> steps);

  enum class Result : std::uint8_t {
    admitted,  ///< It is in flight until it leaves, or for `run_limit`.
    stale,
    wait,  ///< Writes with lower tokens are in flight, and no more of them are admitted.
  };

  std::string lease;
  std::int64_t token = 0;
  /// Names the write.
  std::int64_t number = 0;
  Duration run_limit{};
  Result result = Result::stale;
};

struct LeaveFence {
  static constexpr Rank rank = Rank::leave_fence;
  static void run(sql::Connection& connection, std::span<LeaveFence* const> steps);

  std::int64_t number = 0;
  std::monostate result{};
};

}  // namespace ballast::durable

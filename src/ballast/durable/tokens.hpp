#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ballast/durable/digest.hpp"
#include "ballast/durable/job.hpp"

// One-time tokens. A token is signed with the store's secret and is not stored until it is spent, so asking
// for many fills nothing.

namespace ballast::durable {

/// 80 hexadecimal digits, good for that `purpose` alone. It needs only read access.
[[nodiscard]] std::string issue_token(sql::Connection& connection, std::string_view purpose, Duration ttl);

struct IssueToken {
  static constexpr Rank rank = Rank::issue_token;
  static void run(sql::Connection& connection, std::span<IssueToken* const> steps);

  std::string purpose;
  Duration ttl{};
  std::string result{};
};

/// The table's unique constraint decides which of several uses spends it.
struct SpendToken {
  static constexpr Rank rank = Rank::spend_token;
  static void run(sql::Connection& connection, std::span<SpendToken* const> steps);

  enum class Result : std::uint8_t { spent, used, expired, invalid };

  std::string purpose;
  std::string token;
  /// Names this use.
  std::int64_t number = random_number();
  Result result = Result::invalid;
};

/// Undoes the use with this number, whose work never started.
struct RestoreToken {
  static constexpr Rank rank = Rank::restore_token;
  static void run(sql::Connection& connection, std::span<RestoreToken* const> steps);

  std::string token;
  std::int64_t number = 0;
  std::monostate result{};
};

}  // namespace ballast::durable

#pragma once

#include <chrono>
#include <expected>
#include <string>
#include <string_view>

#include "ballast/once/error.hpp"
#include "ballast/once/store.hpp"
#include "ballast/once/transaction.hpp"

namespace ballast {

struct TokenSettings {
  /// A token is good only for the name that it was issued under.
  std::string name{};
  Duration ttl = std::chrono::hours{1};
};

/// One-time tokens for one kind of form. There is no way to check a token but to spend it. With a `scope`,
/// such as an account, a token is good only within that scope. Thread-safe.
class Tokens {
 public:
  /// Throws `std::invalid_argument` if the settings cannot work.
  explicit Tokens(TokenSettings settings);

  /// 80 hexadecimal digits. Nothing is stored until they are spent.
  [[nodiscard]] std::expected<std::string, OnceError> issue(const Store& store,
                                                            std::string_view scope = {}) const;
  [[nodiscard]] std::string issue(const Transaction& transaction, std::string_view scope = {}) const;

  /// Succeeds for one use at most.
  [[nodiscard]] std::expected<void, OnceError> spend(const Store& store, std::string_view token,
                                                     std::string_view scope = {}) const;
  /// The token is good again if the transaction is rolled back.
  [[nodiscard]] std::expected<void, OnceError> spend(const Transaction& transaction, std::string_view token,
                                                     std::string_view scope = {}) const;

 private:
  [[nodiscard]] std::string purpose(std::string_view scope) const;

  TokenSettings settings_;
};

}  // namespace ballast

#include "ballast/durable/tokens.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include <openssl/crypto.h>

// A token is a random id, its expiry in 16 digits, and a signature of both.

namespace ballast::durable {
namespace {

constexpr std::size_t id_digits = 32;
constexpr std::size_t expiry_digits = 16;
constexpr std::size_t signed_digits = id_digits + expiry_digits;

struct Signer {
  explicit Signer(sql::Connection& connection) {
    const sql::Rows rows = connection.run("SELECT secret, {now} FROM ballast_secret");
    secret = rows.at(0).text(0);
    now = rows.at(0).integer(1);
  }

  /// Half of the hash is withheld and each part has its length, so it cannot be extended.
  [[nodiscard]] std::string sign(std::string_view purpose, std::string_view text) const {
    return std::string{text} + Digest::of({secret, "token", purpose, text}).hex();
  }

  /// Nothing unless the token is one of ours.
  [[nodiscard]] std::optional<std::int64_t> expiry_of(std::string_view purpose,
                                                      std::string_view token) const {
    const std::string expected = sign(purpose, token.substr(0, signed_digits));
    if (token.size() != expected.size() || CRYPTO_memcmp(token.data(), expected.data(), token.size()) != 0)
      return std::nullopt;
    std::int64_t expiry = 0;
    std::from_chars(token.begin() + id_digits, token.begin() + signed_digits, expiry);
    return expiry;
  }

  std::string secret;
  std::int64_t now;
};

sql::Bytes id_of(std::string_view token) { return {token.substr(0, id_digits)}; }

}  // namespace

std::string issue_token(sql::Connection& connection, std::string_view purpose, Duration ttl) {
  return run_step(connection, IssueToken{.purpose = std::string{purpose}, .ttl = ttl});
}

void IssueToken::run(sql::Connection& connection, std::span<IssueToken* const> steps) {
  const Signer signer{connection};
  for (IssueToken* step : steps) {
    const std::string expiry = std::to_string(signer.now + sql::in_milliseconds(step->ttl));
    step->result = signer.sign(
        step->purpose, Digest::random().hex() + std::string(expiry_digits - expiry.size(), '0') + expiry);
  }
}

void SpendToken::run(sql::Connection& connection, std::span<SpendToken* const> steps) {
  // A spent token is remembered past its expiry, in case the server's clock is set back.
  constexpr std::int64_t margin = sql::in_milliseconds(std::chrono::hours{2});
  const Signer signer{connection};
  std::vector<SpendToken*> ordered{steps.begin(), steps.end()};
  std::ranges::stable_sort(ordered, {}, &SpendToken::token);

  sql::Batch batch{"id", "run", "expires"};
  for (SpendToken* step : ordered) {
    const std::optional<std::int64_t> expiry = signer.expiry_of(step->purpose, step->token);
    if (!expiry || *expiry <= signer.now) {
      step->result = expiry ? Result::expired : Result::invalid;
      continue;
    }
    step->result = Result::used;
    batch.add({id_of(step->token), step->number, *expiry + margin});
  }
  for (const sql::Row& row : connection.run_batch("INSERT INTO ballast_spent_tokens SELECT batch.id, "
                                                  "batch.run, batch.expires {from batch} WHERE true"
                                                  " ON CONFLICT (id) DO NOTHING RETURNING run",
                                                  batch)) {
    (*std::ranges::find(ordered, row.integer(0), &SpendToken::number))->result = Result::spent;
  }
}

void RestoreToken::run(sql::Connection& connection, std::span<RestoreToken* const> steps) {
  for (const RestoreToken* step : steps) {
    connection.run("DELETE FROM ballast_spent_tokens WHERE id = $1 AND run = $2",
                   {id_of(step->token), step->number});
  }
}

}  // namespace ballast::durable

#include "ballast/once/tokens.hpp"

#include <stdexcept>
#include <utility>

#include "ballast/durable/store.hpp"
#include "ballast/durable/tokens.hpp"

namespace ballast {
namespace {

using Spending = durable::SpendToken::Result;

std::unexpected<OnceError> token_error(const std::string& name, const durable::Failure& failure) {
  return std::unexpected{OnceError{
      .reason = OnceReason::store_unavailable, .name = name, .cause = Cause::returned(failure.message)}};
}

std::expected<void, OnceError> answer_to(const std::string& name, Spending spending) {
  if (spending == Spending::spent) return {};
  return std::unexpected{OnceError{
      .reason = spending == Spending::used ? OnceReason::token_used : OnceReason::token_invalid,
      .name = name,
      .cause = spending == Spending::expired ? Cause::returned(std::string{"it has expired"}) : Cause{}}};
}

}  // namespace

Tokens::Tokens(TokenSettings settings) : settings_{std::move(settings)} {
  if (settings_.name.empty() || sql::in_milliseconds(settings_.ttl) < 1)
    throw std::invalid_argument{"tokens need a name, and a ttl of at least 1ms"};
}

std::expected<std::string, OnceError> Tokens::issue(const Store& store, std::string_view scope) const {
  auto token = durable::await<std::string>([&](auto on_answer) {
    store.state().submit(durable::IssueToken{.purpose = purpose(scope), .ttl = settings_.ttl},
                         std::move(on_answer));
  });
  if (!token) return token_error(settings_.name, token.error());
  return std::move(*token);
}

std::string Tokens::issue(const Transaction& transaction, std::string_view scope) const {
  return durable::issue_token(transaction.connection(), purpose(scope), settings_.ttl);
}

std::expected<void, OnceError> Tokens::spend(const Store& store, std::string_view token,
                                             std::string_view scope) const {
  const durable::SpendToken step{.purpose = purpose(scope), .token = std::string{token}};
  const auto spending =
      durable::await<Spending>([&](auto on_answer) { store.state().submit(step, std::move(on_answer)); });
  if (spending) return answer_to(settings_.name, *spending);
  if (spending.error().perhaps_stored)
    store.state().insist(durable::RestoreToken{.token = step.token, .number = step.number});
  return token_error(settings_.name, spending.error());
}

std::expected<void, OnceError> Tokens::spend(const Transaction& transaction, std::string_view token,
                                             std::string_view scope) const {
  const durable::SpendToken step{.purpose = purpose(scope), .token = std::string{token}};
  return answer_to(settings_.name, run_step(transaction.connection(), step));
}

std::string Tokens::purpose(std::string_view scope) const {
  return durable::Digest::of({settings_.name, scope}).hex();
}

}  // namespace ballast

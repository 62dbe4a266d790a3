#include "ballast/sidecar/once/write_terms.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "ballast/sidecar/fields.hpp"
#include "ballast/sidecar/once/credentials.hpp"

namespace ballast::sidecar {
namespace {

constexpr std::size_t longest_scope = 1024;
constexpr std::size_t longest_summary = 200;
constexpr std::string_view url_form = "application/x-www-form-urlencoded";
constexpr std::string_view multipart_form = "multipart/form-data";

constexpr Refusal token_required =
    refusal(428, "token-required",
            "This write needs a one-time token, in Ballast-Token or the form field ballast_token.");

/// Nothing if it is missing or repeated: servers differ on which of two counts.
std::optional<std::string_view> only_value(const http::Head& request, std::string_view name) {
  const auto is_named = [name](const http::Field& field) { return http::same_token(field.name, name); };
  if (std::ranges::count_if(request.fields, is_named) != 1) return std::nullopt;
  return request.value_of(name);
}

bool has_type(const http::Head& request, std::string_view type) {
  std::string_view value = request.value_of(http::Known::content_type);
  return http::same_token(pop_member(value, ';'), type);
}

std::string_view token_in_form(const http::Head& request, std::string_view body) {
  if (has_type(request, multipart_form)) {
    const std::size_t start = body.find("\r\n\r\n", body.find(R"(; name="ballast_token")"));
    if (start == std::string_view::npos) return {};
    body.remove_prefix(start + 4);
    return pop_member(body, '\r');
  }
  while (!body.empty()) {
    std::string_view pair = pop_member(body, '&');
    if (pop_member(pair, '=') == "ballast_token") return pair;
  }
  return {};
}

std::expected<durable::KeyUse, Refusal> use_of(std::string key, http::ServerStream& caller,
                                               const Dependency& dependency, const config::Rules& all_rules) {
  const http::Head& request = caller.request();
  const config::Idempotency& rules = all_rules.idempotency;
  std::string scope;
  if (!rules.scope.empty()) {
    scope = only_value(request, rules.scope).value_or("");
    if (scope.empty()) {
      return std::unexpected{
          refusal(400, "bad-key", "The header that gives a key its scope is missing, empty or repeated.")};
    }
    if (names_a_secret(rules.scope) || scope.size() > longest_scope)
      scope = durable::Digest::of({"scope", scope}).hex();
  }
  durable::KeyUse use{
      .name = {.service = dependency.name_in_store(), .scope = std::move(scope), .key = std::move(key)},
      .summary = summary_of(request),
      .rules = {.ttl = rules.ttl,
                .run_limit = run_limit_of(rules.run_limit, all_rules),
                .archive = rules.archive,
                .rerun = rules.on_unknown == config::Idempotency::OnUnknown::rerun}};
  // A trusted peer has checked who the account is, and so its credentials may change between tries.
  if (rules.scope.empty() || !dependency.trusts(caller))
    use.fingerprint.caller = hash_of_credentials(caller, rules, use.id);
  return use;
}

std::expected<std::int64_t, Refusal> fencing_token_of(http::ServerStream& caller,
                                                      const Dependency& dependency) {
  const auto required = [](std::string_view detail) {
    return std::unexpected{refusal(428, "fence-required", detail)};
  };
  const std::optional<std::uint64_t> token =
      whole_number(only_value(caller.request(), "Ballast-Fence").value_or(""));
  if (!token || *token >= INT64_MAX)
    return required("This write needs one Ballast-Fence, with the token of its lease.");
  if (!dependency.trusts(caller))
    return required("Ballast-Fence counts only from a caller that `trust` names.");
  return static_cast<std::int64_t>(*token);
}

}  // namespace

std::expected<std::optional<std::string>, Refusal> idempotency_key_of(const http::Head& request) {
  if (request.find(http::Known::idempotency_key) == nullptr) return std::nullopt;
  std::string key{only_value(request, key_field).value_or("")};
  if (key.starts_with('"')) {
    std::istringstream quoted{key};
    // What is not one whole quoted string is taken as it stands.
    if (std::string bare; quoted >> std::quoted(bare) && quoted.peek() == EOF) key = std::move(bare);
  }
  if (key.empty() || key.size() > durable::longest_key) {
    return std::unexpected{
        refusal(400, "bad-key", "A request takes one Idempotency-Key, of 1 to 255 bytes.")};
  }
  return key;
}

std::expected<std::optional<durable::KeyUse>, Refusal> key_use_of(http::ServerStream& caller,
                                                                  const Dependency& dependency,
                                                                  const config::Rules& rules) {
  auto key = idempotency_key_of(caller.request());
  if (!key) return std::unexpected{key.error()};
  if (!*key) return std::nullopt;
  return use_of(std::move(**key), caller, dependency, rules);
}

durable::Digest hash_of_request(const http::Head& request, std::string_view body,
                                const durable::Digest& salt) {
  return durable::Digest::of({"request", salt.view(), request.method, request.target, body});
}

std::string summary_of(const http::Head& request) {
  return std::string{request.method}.append(" ").append(request.path()).substr(0, longest_summary);
}

std::expected<WriteTerms, Refusal> WriteTerms::of(http::ServerStream& caller, const Dependency& dependency,
                                                  const config::Rules& rules) {
  const http::Head& request = caller.request();
  WriteTerms terms;
  if (rules.idempotency.enabled) {
    auto use = key_use_of(caller, dependency, rules);
    if (!use) return std::unexpected{use.error()};
    terms.key = std::move(*use);
    if (!terms.key && rules.idempotency.required)
      return std::unexpected{refusal(400, "key-required", "This write needs an Idempotency-Key.")};
  }
  if (rules.one_time_token.enabled) {
    terms.token = request.value_of("Ballast-Token");
    if (terms.token->empty() && !has_type(request, url_form) && !has_type(request, multipart_form))
      return std::unexpected{token_required};
  }
  if (rules.fence.enabled) {
    const auto token = fencing_token_of(caller, dependency);
    if (!token) return std::unexpected{token.error()};
    terms.fencing_token = *token;
  }
  return terms;
}

std::optional<Refusal> WriteTerms::add_body(const http::Head& request, std::string_view body) {
  if (key) key->fingerprint.request = hash_of_request(request, body, key->id);
  if (token && token->empty()) token = token_in_form(request, body);
  return token && token->empty() ? std::optional{token_required} : std::nullopt;
}

}  // namespace ballast::sidecar

#include "ballast/sidecar/fallback/copy.hpp"

#include <algorithm>
#include <array>

#include "ballast/core/text.hpp"
#include "ballast/sidecar/fallback/key.hpp"
#include "ballast/sidecar/proxy/classify.hpp"
#include "ballast/sidecar/proxy/grpc.hpp"

namespace ballast::sidecar {
namespace {

/// All the lines of a field, as one list.
std::string list_in(const http::Head& head, std::string_view name) {
  std::string list;
  for (const http::Field& field : head.fields) {
    if (http::same_token(field.name, name)) list.append(list.empty() ? "" : ",").append(field.value);
  }
  return list;
}

std::optional<Duration> seconds_in(std::string_view text) {
  const auto count = whole_number(text);
  if (!count) return std::nullopt;
  return scaled(std::chrono::seconds{1}, static_cast<double>(*count));
}

class CacheControl {
 public:
  explicit CacheControl(const http::Head& head) : list_{list_in(head, "Cache-Control")} {}

  [[nodiscard]] bool has(std::string_view directive) const { return argument(directive).has_value(); }
  [[nodiscard]] bool forbids_copies() const { return has("no-store") || has("no-cache"); }

  /// Three directives forbid a shared cache to use a reply once it is no longer fresh (RFC 9111, 4.2.4).
  [[nodiscard]] Duration expires_at_age() const {
    if (!has("s-maxage") && !has("must-revalidate") && !has("proxy-revalidate")) return forever;
    return seconds_in(argument(has("s-maxage") ? "s-maxage" : "max-age").value_or("")).value_or(Duration{});
  }

 private:
  [[nodiscard]] std::optional<std::string_view> argument(std::string_view directive) const {
    for (std::string_view unread = list_; !unread.empty();) {
      std::string_view member = pop_member(unread);
      if (!http::same_token(pop_member(member, '='), directive)) continue;
      const bool quoted = member.size() >= 2 && member.starts_with('"') && member.ends_with('"');
      return quoted ? member.substr(1, member.size() - 2) : member;
    }
    return std::nullopt;
  }

  std::string list_;
};

bool has_any(const http::Head& head, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(head.fields, [names](const http::Field& field) {
    return std::ranges::any_of(names, [&](auto name) { return http::same_token(field.name, name); });
  });
}

/// Fields that do not reach the endpoint as the caller wrote them cannot be compared.
bool can_honour(std::string_view vary) {
  while (!vary.empty()) {
    const std::string_view name = pop_member(vary);
    const http::Known known = http::recognise(name);
    const bool ours = known >= http::Known::ballast_timeout && known <= http::Known::ballast_tie;
    if (name == "*" || ours || http::is_hop_by_hop(known)) return false;
  }
  return true;
}

bool is_whole_answer(const http::Head& reply, const http::Head& request) {
  constexpr std::array statuses{200U, 201U, 203U, 204U, 301U, 308U};
  return std::ranges::find(statuses, grpc::status_of(reply)) != statuses.end() && !is_event_stream(reply) &&
         !has_any(reply, {"Ballast-Degraded", "Content-Range"}) &&
         !has_any(request,
                  {"Range", "If-Match", "If-None-Match", "If-Modified-Since", "If-Unmodified-Since"});
}

}  // namespace

std::optional<Copy> Copy::of(const http::Head& reply, const http::Head& request, const config::Rules& rules) {
  const CacheControl control{reply};
  if (!is_whole_answer(reply, request) || has_any(reply, {"Set-Cookie"}) || control.forbids_copies() ||
      CacheControl{request}.forbids_copies()) {
    return std::nullopt;
  }
  // A credential in the key makes the copy one user's own. Without one, strangers would share it.
  const auto names_user = [&](const http::Field& field) {
    return !field.value.empty() && is_credential(field.name, rules);
  };
  if (control.has("private") && std::ranges::none_of(request.fields, names_user)) return std::nullopt;

  std::string_view ages = reply.value_of("Age");
  Copy copy{.status = reply.status,
            .phrase = std::string{reply.phrase},
            .length = reply.length,
            .has_body = reply.has_body,
            .first_age = seconds_in(pop_member(ages)).value_or(Duration{}),
            .expires_at_age = control.expires_at_age(),
            .vary = list_in(reply, "Vary")};
  if (!can_honour(copy.vary) || copy.first_age >= copy.expires_at_age) return std::nullopt;
  copy.variant = variant_of(request, copy.vary);
  copy.fields.reserve(reply.fields.size());
  for (const http::Field& field : reply.fields) {
    if (!is_request_id(field.name) && !http::same_token(field.name, "Age"))
      copy.fields.emplace_back(field.name, field.value);
  }
  return copy;
}

bool Copy::suits(const http::Head& request, Duration held) const {
  return held < expires_at_age - first_age && variant_of(request, vary) == variant;
}

std::size_t Copy::bytes_without_body() const {
  constexpr std::size_t allocator_headers = 32;
  std::size_t bytes =
      sizeof(Copy) + phrase.capacity() + vary.capacity() + variant.capacity() +
      ((fields.capacity() + trailers.capacity()) * (sizeof(fields.front()) + allocator_headers));
  for (const auto* list : {&fields, &trailers}) {
    for (const auto& [name, value] : *list) bytes += name.size() + value.size();
  }
  return bytes;
}

}  // namespace ballast::sidecar

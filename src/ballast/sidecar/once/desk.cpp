#include "ballast/sidecar/once/desk.hpp"

#include <algorithm>
#include <array>

#include "ballast/durable/tokens.hpp"
#include "ballast/sidecar/once/awaited.hpp"
#include "ballast/sidecar/once/durables.hpp"
#include "ballast/sidecar/once/refusal.hpp"
#include "ballast/sidecar/queue/receipt.hpp"

namespace ballast::sidecar {
namespace {

/// A token is good on every route of its listener, so it lasts as long as the strictest allows.
std::optional<Duration> token_ttl_of(Dependency& dependency) {
  std::optional<Duration> shortest;
  for (const Route& route : dependency.routes()) {
    const auto& [enabled, ttl] = route.config.rules.one_time_token;
    if (enabled) shortest = std::min(shortest.value_or(forever), ttl);
  }
  return shortest;
}

class TokenIssue final : public http::Handler {
 public:
  TokenIssue(Proxy& proxy, http::ServerStream& caller, Duration ttl)
      : proxy_{proxy}, caller_{caller}, token_{proxy.loop(), caller} {
    proxy.dependency().durables()->store().submit(
        durable::IssueToken{.purpose = proxy.dependency().name_in_store(), .ttl = ttl}, token_.expect());
  }

  std::optional<Instant> advance(Instant /*now*/) override {
    const auto token = token_.take();
    if (!token) return never;
    if (*token) {
      static constexpr auto fields =
          std::to_array<http::Field>({{.name = "Content-Type", .value = "application/json"},
                                      {.name = "Cache-Control", .value = "no-store"}});
      http::answer(caller_, 200, fields, R"({"token":")" + **token + "\"}\n");
    } else {
      proxy_.refuse(caller_, store_unreachable);
    }
    return std::nullopt;
  }

 private:
  Proxy& proxy_;
  http::ServerStream& caller_;
  Awaited<std::string> token_;
};

}  // namespace

std::unique_ptr<http::Handler> serve_at_desk(Proxy& proxy, http::ServerStream& caller) {
  const http::Head& request = caller.request();
  if (const auto ttl =
          request.path() == "/.ballast/token" ? token_ttl_of(proxy.dependency()) : std::nullopt) {
    if (request.method == "POST") return std::make_unique<TokenIssue>(proxy, caller, *ttl);
    http::answer(caller, 405, std::array{http::Field{.name = "Allow", .value = "POST"}}, {});
    return nullptr;
  }
  if (asks_for_entry(request, proxy)) return serve_entry(proxy, caller);
  return proxy.start(caller, Fallback::on);
}

}  // namespace ballast::sidecar

#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "ballast/context/tie.hpp"
#include "ballast/core/call/terms.hpp"
#include "ballast/http/stream.hpp"
#include "ballast/sidecar/dependency.hpp"

namespace ballast::sidecar {

/// What a request brings from the hops above, as far as its caller may be believed.
struct Inheritance {
  /// Takes our fields out of the request, so that none is passed on as the caller wrote it.
  Inheritance(http::ServerStream& caller, Dependency& dependency, Instant now);

  /// Sets the terms that follow from it.
  void apply_to(CallTerms& terms) const;

  [[nodiscard]] Instant deadline() const { return std::min(stated_deadline, relayed_deadline); }

  /// The caller's own, which also ends the body of the reply.
  Instant stated_deadline = never;
  /// The timeout of a hop above, which like ours covers only the time to the head of the reply.
  Instant relayed_deadline = never;
  std::optional<std::uint8_t> retries;
  Priority priority = Priority::normal;
  bool trusted = false;
  bool has_grpc_timeout = false;
  /// The members of the baggage that are not ours.
  std::string baggage;
  std::optional<context::TieValue> tie;
};

/// Whether the request names its tenant twice. Servers differ on which counts, so either could be a disguise.
[[nodiscard]] bool has_two_tenants(const http::Head& request, const Route& route);

/// Whose call this is, by the route's `per`.
[[nodiscard]] Tenant tenant_of(http::ServerStream& caller, const Dependency& dependency, const Route& route);

}  // namespace ballast::sidecar

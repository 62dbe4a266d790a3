#pragma once

#include <optional>

#include "ballast/sidecar/proxy/forwarding.hpp"
#include "ballast/sidecar/proxy/problem.hpp"
#include "ballast/sidecar/proxy/relay.hpp"

namespace ballast::sidecar {

/// One request, from its head to the end of its reply. It has the request forwarded, and then answers with
/// the endpoint's reply, a fallback or a problem of Ballast's own.
class Exchange final : public http::Handler {
 public:
  Exchange(Proxy& proxy, http::ServerStream& caller);

  [[nodiscard]] std::optional<Instant> advance(Instant now) override;

 private:
  void answer(Instant now);
  bool fall_back(Instant now);
  [[nodiscard]] bool has_fallback() const;
  [[nodiscard]] Substitute substitute() const;
  [[nodiscard]] Safety fallback_safety() const;
  void answer_from(const config::StaticReply& reply);
  void answer_with(const Problem& problem);
  void pass_on(http::Head& reply);
  void note(Instant now);

  Proxy& proxy_;
  http::ServerStream& caller_;
  Route& route_;
  const Instant arrived_;
  Request request_;
  Forwarding forwarding_;
  std::optional<Relay> relay_;

  // For the journal:
  unsigned status_ = 0;
  std::string_view own_reason_;
  std::string_view degraded_;
};

}  // namespace ballast::sidecar

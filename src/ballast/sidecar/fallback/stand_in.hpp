#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "ballast/core/outcome.hpp"
#include "ballast/sidecar/fallback/copy.hpp"
#include "ballast/sidecar/proxy/request.hpp"

namespace ballast::sidecar {

/// Says in a reply which `kind` of fallback gave it, and for which failure, in place of any such fields.
void mark_degraded(http::Head& reply, std::string_view kind, const Ending& failure);

/// A gRPC client could not read a success whose body is declared to be something else.
[[nodiscard]] bool suits(const config::StaticReply& reply, const Request& request);

/// A reply from memory, which is written only as fast as the caller takes it.
class StandIn : Pinned {
 public:
  // Each starts the caller's reply.
  StandIn(Request& request, const config::StaticReply& reply, const Ending& failure);
  StandIn(Request& request, std::shared_ptr<const Copy> copy, Duration held, const Ending& failure);

  /// As a handler's.
  [[nodiscard]] std::optional<Instant> advance(Duration idle_timeout, Instant now);

  [[nodiscard]] std::string_view kind() const { return copy_ ? "stale" : "static"; }
  [[nodiscard]] unsigned status() const { return status_; }
  [[nodiscard]] std::uint64_t bytes_sent() const { return sent_; }
  [[nodiscard]] bool is_whole() const { return sent_ == body_.size(); }

 private:
  void respond(http::Head& head, std::string_view body, const Ending& failure);

  http::ServerStream& caller_;
  std::shared_ptr<const Copy> copy_;
  std::string_view body_;
  std::size_t sent_ = 0;
  Instant last_progress_ = never;
  unsigned status_ = 0;
  bool is_finished_ = false;
};

}  // namespace ballast::sidecar

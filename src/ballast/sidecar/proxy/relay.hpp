#pragma once

#include <cstdint>
#include <optional>

#include "ballast/core/call.hpp"
#include "ballast/sidecar/proxy/leg.hpp"

namespace ballast::sidecar {

/// Passes a reply to the caller, and the rest of the request to the endpoint, each as fast as its reader
/// takes it. Only silence ends it early.
class Relay : Pinned {
 public:
  /// Starts the caller's reply with the leg's head and `extra`.
  Relay(Leg leg, http::Fields extra, http::ServerStream& caller, Upload& upload, Call& call,
        Duration idle_timeout, Instant now);

  /// As a handler's.
  [[nodiscard]] std::optional<Instant> advance(Instant now);

  [[nodiscard]] std::uint64_t reply_bytes() const { return reply_bytes_; }

  /// Why the reply was cut off, if it was.
  [[nodiscard]] std::optional<Reason> cut_by() const { return cut_by_; }

 private:
  // Each returns whether its direction is still intact.
  bool pass_request(Instant now);
  bool pass_reply(Instant now);

  [[nodiscard]] bool request_is_over() const;
  void cut(Reason reason, Instant now);

  Leg leg_;
  http::ServerStream& caller_;
  Upload& upload_;
  Call& call_;
  Duration idle_timeout_;
  Instant last_progress_;
  std::uint64_t reply_bytes_ = 0;
  std::optional<Reason> cut_by_;
  bool reply_done_ = false;
};

}  // namespace ballast::sidecar

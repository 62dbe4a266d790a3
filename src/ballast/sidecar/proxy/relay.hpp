#pragma once

#include <cstdint>
#include <optional>

#include "ballast/core/call.hpp"
#include "ballast/sidecar/fallback/copyist.hpp"
#include "ballast/sidecar/proxy/leg.hpp"
#include "ballast/sidecar/proxy/request.hpp"

namespace ballast::sidecar {

/// Passes a reply to the caller, and the rest of the request to the endpoint, each as fast as its reader
/// takes it. Only silence, or a deadline that the caller itself stated, ends it early.
class Relay : Pinned {
 public:
  /// Starts the caller's reply with the leg's head. `call` is null if it has failed and is gone, and
  /// `copyist` if no copy is wanted.
  Relay(Leg leg, Request& request, Call* call, Copyist* copyist, Duration idle_timeout, Instant now);

  /// As a handler's.
  [[nodiscard]] std::optional<Instant> advance(Instant now);

  [[nodiscard]] bool has_sent_request() const { return leg_.upload.done; }
  [[nodiscard]] std::uint64_t reply_bytes() const { return reply_bytes_; }

  /// Why the reply was cut off, if it was.
  [[nodiscard]] std::optional<Reason> cut_by() const { return cut_by_; }
  /// What the trailers of a gRPC reply said.
  [[nodiscard]] std::optional<unsigned> status_in_trailers() const { return status_in_trailers_; }

 private:
  // Each returns whether its direction is still intact.
  bool pass_request(Instant now);
  bool pass_reply(Instant now);

  [[nodiscard]] Reason judge_trailers(http::Fields trailers, Instant now);
  void explain_cut(Reason reason);
  [[nodiscard]] bool request_is_over() const;
  void cut(Reason reason, Instant now);

  Leg leg_;
  http::ServerStream& caller_;
  Upload& upload_;
  Call* call_;
  Gate* gate_;
  Copyist* copyist_;
  Duration idle_timeout_;
  Instant callers_deadline_;
  Instant last_progress_;
  std::uint64_t reply_bytes_ = 0;
  std::size_t held_back_ = 0;
  std::optional<Reason> cut_by_;
  std::optional<unsigned> status_in_trailers_;
  bool is_grpc_;
  bool reply_done_ = false;
  bool body_withheld_;  // the caller was waiting to be told to continue, and never was
};

}  // namespace ballast::sidecar

#pragma once

#include <array>
#include <optional>
#include <string>

#include "ballast/core/call.hpp"
#include "ballast/net/loop.hpp"
#include "ballast/sidecar/proxy/handover.hpp"
#include "ballast/sidecar/proxy/leg.hpp"
#include "ballast/sidecar/proxy/problem.hpp"
#include "ballast/sidecar/proxy/proxy.hpp"
#include "ballast/sidecar/proxy/request.hpp"
#include "ballast/sidecar/proxy/vigil.hpp"

namespace ballast::sidecar {

/// A failed attempt's whole reply.
struct KeptReply {
  http::HeadPtr head;
  std::string body;
};

/// What the endpoints said to a call that has finished.
struct LastReply {
  /// The reply that decided the call, with its body still to be read. Empty if there was none.
  Leg leg{};
  /// The last reply before the attempts that got none, if it could be kept.
  std::optional<KeptReply> earlier{};
  /// Why the last connection that failed did so, if that is known.
  std::unique_ptr<net::Failure> failure{};
};

/// Drives one `Call` over HTTP, from the request's arrival to the head of the reply that decides it.
class Forwarding final : Waker, Pinned {
 public:
  Forwarding(Proxy& proxy, Route& route, Request& request, bool has_fallback, const Handover& handover,
             Instant now);

  /// Returns whether the call has finished.
  [[nodiscard]] bool advance(Instant now);
  [[nodiscard]] Instant next_wake() const;

  [[nodiscard]] Call& call() { return call_; }

  [[nodiscard]] LastReply take_reply();

  /// What to tell the caller of a cancelled call, unless the cause was that it left.
  [[nodiscard]] const Problem* cancellation() const { return cancellation_; }

  /// Of the attempt that answered, or else the last; empty if there was none.
  [[nodiscard]] std::string_view endpoint() const { return endpoint_; }

 private:
  void wake() noexcept override { bell_.ring(); }

  void cancel(const Problem& problem, Instant now);
  [[nodiscard]] bool pass_gate(Instant now);
  [[nodiscard]] Instant vigil_ends() const {
    return std::min(vigil_.next_wake(), request_.inherited.stated_deadline);
  }
  [[nodiscard]] bool keep_vigil(Instant now);
  void start(std::size_t slot);
  [[nodiscard]] http::ClientStreamPtr open(std::size_t endpoint, http::Pool::Reuse reuse);
  [[nodiscard]] http::ClientStreamPtr open_at_risk(std::size_t endpoint, http::Pool::Reuse reuse);
  void tend(std::size_t slot, Instant now);
  void end_attempt(Leg& leg, const Outcome& outcome, Instant now);
  void note_failure(const net::Failure& failure, std::size_t slot);
  [[nodiscard]] bool beats_twin();
  void send_head(std::size_t slot, Instant now);
  [[nodiscard]] Instant grpc_deadline(std::size_t slot) const;
  void send_body(std::size_t slot, Instant now);
  void conclude(std::size_t slot, Instant now);
  void keep_earlier_reply();
  void note(const Leg& leg, Reason reason);
  void note_cancelling(std::size_t slot, Instant now);
  [[nodiscard]] Instant onward_deadline(std::size_t slot, Instant now) const;

  Proxy& proxy_;
  Route& route_;
  Request& request_;
  const Safety safety_;
  net::Bell bell_;  // before the call and the tie, which stop its ringing by being destroyed
  Call call_;
  std::optional<Ties::Copy> tie_;  // until the request is sent
  Instant held_until_ = Instant::min();
  Vigil vigil_;
  std::array<Leg, Call::slots> legs_;
  Leg answered_;  // the last to get a reply, held until it is known whether that goes to the caller
  std::optional<KeptReply> earlier_reply_;
  std::unique_ptr<net::Failure> failure_;
  const Problem* cancellation_ = nullptr;
  std::string_view endpoint_;
};

}  // namespace ballast::sidecar

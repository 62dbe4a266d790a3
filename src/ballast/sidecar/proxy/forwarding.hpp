#pragma once

#include <array>
#include <optional>
#include <string>

#include "ballast/core/call.hpp"
#include "ballast/http/service.hpp"
#include "ballast/net/loop.hpp"
#include "ballast/sidecar/proxy/leg.hpp"
#include "ballast/sidecar/proxy/proxy.hpp"

namespace ballast::sidecar {

/// Drives one `Call` over HTTP, from the request's arrival to the head of the reply that decides it.
class Forwarding final : Waker, Pinned {
 public:
  /// A failed attempt's whole reply.
  struct KeptReply {
    http::HeadPtr head;
    std::string body;
  };

  Forwarding(Proxy& proxy, Route& route, http::ServerStream& caller, Upload& upload, Instant now);

  /// Returns whether the call has finished.
  [[nodiscard]] bool advance(Instant now);

  [[nodiscard]] Call& call() { return call_; }

  /// The reply that decided the call, with its body still to be read. Empty if there was none.
  [[nodiscard]] Leg take_answer();

  /// The last reply before the attempts that got none, if it could be kept.
  [[nodiscard]] const std::optional<KeptReply>& earlier_reply() const { return earlier_reply_; }

  /// Why the call was cancelled, if the request's own body was the cause.
  [[nodiscard]] const std::optional<http::Rejection>& rejection() const { return rejection_; }

  /// Of the last attempt; empty if there was none.
  [[nodiscard]] std::string_view endpoint() const { return endpoint_; }

 private:
  void wake() noexcept override { bell_.ring(); }

  void start(std::size_t slot);
  void tend(Leg& leg, Instant now);
  void send(Leg& leg, Instant now);
  void conclude(Leg& leg, Instant now);
  void keep_earlier_reply();

  Proxy& proxy_;
  Route& route_;
  http::ServerStream& caller_;
  Upload& upload_;
  const Safety safety_;
  net::Bell bell_;  // before the call, which stops its ringing by being destroyed
  Call call_;
  std::array<Leg, Call::slots> legs_;
  Leg answered_;  // the last to get a reply, held until it is known whether that goes to the caller
  std::optional<KeptReply> earlier_reply_;
  std::optional<http::Rejection> rejection_;
  std::string_view endpoint_;
};

}  // namespace ballast::sidecar

#pragma once

#include <optional>

#include "ballast/durable/message.hpp"
#include "ballast/sidecar/once/refusal.hpp"
#include "ballast/sidecar/proxy/proxy.hpp"

namespace ballast::sidecar {

/// Starts a stream's reply with the head of a stored one.
void respond_with(http::ServerStream& caller, const durable::Message& reply,
                  std::optional<std::uint64_t> length, http::Fields extra);

/// Sends all of a stored reply.
void answer_with(http::ServerStream& caller, const durable::Message& reply, http::Fields extra);

/// Answers the caller of a guarded write, and then counts it and writes the journal, once.
class Respondent {
 public:
  Respondent(Proxy& proxy, const Route& route, http::ServerStream& caller);

  [[nodiscard]] http::ServerStream& caller() const { return caller_; }
  [[nodiscard]] Instant arrived() const { return arrived_; }

  /// Takes over what an exchange has to say of the request.
  void learn(const JournalEntry& entry) { entry_ = entry; }

  // Each of these ends the request.
  void refuse(const Refusal& refusal, http::Fields extra = {});
  void replay(durable::Message reply);
  /// The reply that was learned of has been sent, or cut off.
  void passed_on();
  void caller_left(Executed executed);

 private:
  void note();

  Proxy& proxy_;
  const Route& route_;
  http::ServerStream& caller_;
  Instant arrived_;
  JournalEntry entry_;
};

}  // namespace ballast::sidecar

#pragma once

#include <memory>
#include <optional>

#include "ballast/sidecar/once/durables.hpp"
#include "ballast/sidecar/once/errand.hpp"
#include "ballast/sidecar/once/guard.hpp"
#include "ballast/sidecar/once/respondent.hpp"
#include "ballast/sidecar/proxy/exchange.hpp"

namespace ballast::sidecar {

/// A write whose request is held in memory, and whose reply is held back until it is stored. Once its key is
/// claimed it needs no caller.
class HeldWrite final : net::Watcher, Pinned {
 public:
  struct Intake {
    WriteTerms terms;
    durable::Message request;
    /// The memory of its body.
    std::unique_ptr<Durables::Room> room;
    /// How long the caller waits.
    Instant deadline = never;
  };

  HeldWrite(Proxy& proxy, Route& route, Fallback fallback, const Respondent& respondent, Intake intake);

  /// As a handler's.
  [[nodiscard]] std::optional<Instant> advance(Instant now);

  [[nodiscard]] bool has_caller() const { return respondent_.has_value(); }
  /// Whether it must go on without its caller.
  [[nodiscard]] bool runs_on() const { return phase_ == Phase::running && guard_->runs_until(); }
  /// `driver` is woken from now on, in place of the caller's stream.
  void detach(net::Watcher& driver);

 private:
  enum class Phase : std::uint8_t {
    running,
    looking,   // for what the key has, when this request has not claimed it
    storing,   // the reply
    freeing,   // the key, or leaving its outcome unknown
    passing,   // a reply that is too large to hold
    flushing,  // a replay, whose memory counts until its caller has taken it
    done,
  };

  void wake() override { driver_->wake(); }

  // Each does the work of one phase, and returns when to come back, or nothing if the phase has changed.
  std::optional<Instant> run(Instant now);
  std::optional<Instant> look(Instant now);
  std::optional<Instant> await_storing();
  std::optional<Instant> await_freeing();
  std::optional<Instant> pass(Instant now);

  void begin();
  [[nodiscard]] std::optional<Instant> advance_exchange(Instant now);
  void settle(Instant now);
  void follow(durable::Finding finding, Instant now);
  void lose_caller(Instant now);
  void answer();
  void replay(durable::Message reply);
  void refuse(const Refusal& refusal);
  void end();

  const http::Use use_;  // it can outlast its handler
  Proxy& proxy_;
  Route& route_;
  const Fallback fallback_;
  const Intake intake_;
  const net::Ip peer_;
  std::optional<net::Certificate> certificate_;
  const bool accepts_trailers_;
  const bool is_http10_;
  const bool is_http2_;
  const std::optional<http::Origin> origin_;
  std::optional<Respondent> respondent_;
  net::Watcher* driver_;
  Phase phase_ = Phase::running;

  std::optional<Errand> errand_;
  std::optional<Guard> guard_;
  std::optional<Exchange> exchange_;
  bool waits_for_key_ = false;
  bool unguarded_ = false;
  Instant flushed_by_ = never;
  bool queued_ = false;  // perhaps
  Polling polling_;
  Awaited<durable::Finding> looking_;
  Awaited<std::optional<durable::Message>> storing_;
  Awaited<std::monostate> freeing_;
};

}  // namespace ballast::sidecar

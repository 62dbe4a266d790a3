#pragma once

#include <optional>

#include "ballast/durable/fence.hpp"
#include "ballast/durable/keys/claim.hpp"
#include "ballast/durable/tokens.hpp"
#include "ballast/sidecar/once/awaited.hpp"
#include "ballast/sidecar/once/polling.hpp"
#include "ballast/sidecar/once/write_terms.hpp"
#include "ballast/sidecar/proxy/gate.hpp"
#include "ballast/sidecar/proxy/proxy.hpp"

namespace ballast::sidecar {

/// The gate of one write: it claims the key, spends the one-time token and enters the fence. Destroying it
/// gives back whatever the write has certainly finished with.
class Guard final : public Gate, Pinned {
 public:
  /// `terms` and `stream` must outlive it. It does not open after `deadline`.
  Guard(Proxy& proxy, const config::Rules& rules, const WriteTerms& terms, http::ServerStream& stream,
        Instant deadline = never);
  ~Guard();

  [[nodiscard]] State ask(Instant now) override;
  [[nodiscard]] Instant next_wake() const override;
  [[nodiscard]] std::optional<Instant> runs_until() const override;
  [[nodiscard]] bool allows_one_run() const override { return terms_.key || terms_.token; }
  void add_baggage(std::string& baggage) const override;
  void sending() override;
  void answered(const http::Head& reply) override;
  void answered_in_trailers(unsigned status) override;

  /// The exchange has ended.
  void conclude(Executed executed, bool reply_was_cut);

  [[nodiscard]] bool is_open() const { return stage_ == Stage::open; }
  /// The store could not be asked about the key, and the request went ahead.
  [[nodiscard]] bool is_unguarded() const { return is_open() && unguarded_; }
  [[nodiscard]] bool awaits_claim() const { return claiming_.is_expected(); }
  [[nodiscard]] bool may_have_run() const { return runs_ > 0; }
  /// Whether the service may still be working on the request.
  [[nodiscard]] bool is_abandoned() const { return unanswered_ > 0; }
  /// After this, the fence no longer counts the write as in flight.
  [[nodiscard]] Instant fenced_until() const { return is_open() ? fenced_until_ : never; }

  /// Why it is shut, unless that is for what was found under the key.
  [[nodiscard]] const std::optional<Refusal>& refused() const { return refused_; }
  [[nodiscard]] durable::Finding& finding() { return finding_; }
  [[nodiscard]] durable::Claim& claim() { return claim_; }

 private:
  enum class Stage : std::uint8_t { key, token, fence, log, ready, open, shut };

  // Each returns the stage that it has come to.
  Stage claim_key();
  Stage spend_token();
  Stage enter_fence(Instant now);
  Stage log_unguarded();
  Stage start(Instant now);
  Stage shut(const Refusal& refusal);

  Dependency& dependency_;
  durable::Store& store_;
  const config::Rules& rules_;
  const WriteTerms& terms_;
  http::ServerStream& stream_;
  const Instant deadline_;
  Stage stage_ = Stage::key;

  Awaited<durable::Claimed> claiming_;
  Awaited<durable::SpendToken::Result> spending_;
  Awaited<durable::EnterFence::Result> entering_;
  Awaited<std::monostate> logging_;
  Polling fence_polling_;

  std::optional<Refusal> refused_;
  durable::Finding finding_;
  durable::Claim claim_;
  std::optional<std::int64_t> token_use_;     // while the store may have it
  std::optional<std::int64_t> fenced_write_;  // the same
  Instant fenced_until_ = never;
  Instant runs_until_ = never;
  bool unguarded_ = false;
  unsigned runs_ = 0;  // attempts that may have had an effect
  unsigned unanswered_ = 0;
};

}  // namespace ballast::sidecar

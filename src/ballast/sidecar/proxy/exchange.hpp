#pragma once

#include <memory>
#include <optional>

#include "ballast/sidecar/fallback/fallbacks.hpp"
#include "ballast/sidecar/proxy/forwarding.hpp"
#include "ballast/sidecar/proxy/problem.hpp"
#include "ballast/sidecar/proxy/relay.hpp"
#include "ballast/sidecar/queue/queueing.hpp"

namespace ballast::sidecar {

/// One request, from its head to the end of its reply. It has the request forwarded, and then answers with
/// the endpoint's reply, a fallback or a problem of Ballast's own.
class Exchange final : public http::Handler {
 public:
  /// With a `gate`, its owner answers a call that was withheld, and writes the journal.
  Exchange(Proxy& proxy, Route& route, http::ServerStream& caller, Fallback fallback, Gate* gate = nullptr);

  // It is too large for the allocator's own cache of small blocks.
  static void* operator new(std::size_t size);
  static void operator delete(void* memory);

  [[nodiscard]] std::optional<Instant> advance(Instant now) override;

  [[nodiscard]] const Ending& ending() const { return ending_; }
  /// What has become of the request so far.
  [[nodiscard]] JournalEntry entry(Instant now) const;
  [[nodiscard]] bool has_only_its_reply_left() const {
    return phase_ == Phase::answering && (!relay_ || relay_->has_sent_request());
  }
  [[nodiscard]] bool was_cut() const { return relay_ && relay_->cut_by(); }
  /// Whether a queue has the request, or may come to.
  [[nodiscard]] bool may_be_queued() const { return queueing_ && queueing_->may_have_it(); }

 private:
  enum class Phase : std::uint8_t { calling, falling_back, queueing, answering };

  void call(const Callee& callee, Instant now);
  void forward(const Callee& callee, Instant now);
  void conclude_call(Instant now);
  // These two return false if they must wait.
  bool fall_back(Instant now);
  bool queue(Instant now);
  void accept(http::Head& reply, Instant now);
  void answer_from(LastReply reply, Instant now);
  void answer_with(const Problem& problem);
  void pass_on(http::Head& reply);

  [[nodiscard]] Callee first_callee() const;
  [[nodiscard]] bool may_fall_back(const Callee& callee) const;
  [[nodiscard]] StandIn* stand_in() const { return fallbacks_ ? fallbacks_->stand_in() : nullptr; }

  Proxy& proxy_;
  http::ServerStream& caller_;
  Route& route_;
  const Instant arrived_;
  Request request_;
  std::optional<Forwarding> forwarding_;
  std::unique_ptr<Copyist> copyist_;
  std::unique_ptr<Fallbacks> fallbacks_;
  std::unique_ptr<Queueing> queueing_;
  std::optional<Relay> relay_;
  Ending ending_;  // of the first call, with the attempts of those that followed it
  Phase phase_ = Phase::calling;
  const Fallback fallback_;

  // For the journal:
  unsigned status_ = 0;
  std::uint64_t reply_bytes_ = 0;
  std::string_view own_reason_;
  std::string_view endpoint_;
};

}  // namespace ballast::sidecar

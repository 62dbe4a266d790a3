#pragma once

#include <memory>
#include <optional>

#include "ballast/durable/keys/key.hpp"
#include "ballast/durable/queue/intake.hpp"
#include "ballast/sidecar/once/awaited.hpp"
#include "ballast/sidecar/once/durables.hpp"
#include "ballast/sidecar/once/refusal.hpp"
#include "ballast/sidecar/proxy/callee.hpp"
#include "ballast/sidecar/proxy/request.hpp"

namespace ballast::sidecar {

/// Of a request that is queued, and of a reply that is kept.
inline constexpr std::size_t largest_queued_body = std::size_t{1} << 20U;

/// Offers one write to the queue of its callee, and answers the caller if that settles it.
class Queueing : Pinned {
 public:
  enum class Step : std::uint8_t {
    wait,
    declined,  ///< The request goes on as if there were no queue.
    answered,
  };

  /// What the caller was told.
  struct Answer {
    unsigned status = 0;
    std::uint64_t bytes = 0;
    /// Empty if the request is queued.
    std::string_view refusal{};
  };

  /// For a request that is about to be forwarded, and which the queue takes only if it has an earlier copy,
  /// or an earlier write to the same target. Null if it cannot have either.
  [[nodiscard]] static std::unique_ptr<Queueing> before_call(Request& request, const Dependency& listener,
                                                             const Callee& callee, Instant now);

  /// Without a `failure`, as above.
  Queueing(Request& request, const Dependency& listener, const Callee& callee, std::optional<Ending> failure);

  [[nodiscard]] Step advance(Instant now);
  [[nodiscard]] Instant next_wake() const;

  [[nodiscard]] const Callee& callee() const { return callee_; }
  [[nodiscard]] bool follows_failure() const { return failure_.has_value(); }
  /// Whether the queue has the request, or may come to, whatever the caller is told.
  [[nodiscard]] bool may_have_it() const { return may_have_it_; }
  [[nodiscard]] const Answer& answer() const { return answer_; }

 private:
  enum class Phase : std::uint8_t { seeking_kin, gathering, seeking_key, storing, declined, answered };

  // Each returns the phase that it has come to.
  Phase seek_kin(Instant now);
  Phase gather(Instant now);
  Phase seek_key();
  Phase store();
  Phase turn_away(QueueEvent event, const Refusal& refusal);
  Phase give_up(const Refusal& refusal);
  Phase refuse(const Refusal& refusal);

  [[nodiscard]] durable::Enqueue enqueue_step() const;

  Request& request_;
  const Dependency& listener_;
  const Callee callee_;
  Dependency& dependency_;
  const std::optional<Ending> failure_;
  Phase phase_;
  std::expected<std::optional<durable::KeyUse>, Refusal> key_;
  durable::Kinship kinship_;
  Durables::Room room_;
  bool may_have_it_ = false;
  Answer answer_;

  Awaited<durable::Kin> seeking_kin_;
  Awaited<durable::Finding> seeking_key_;
  Awaited<durable::Enqueue::Result> storing_;
};

}  // namespace ballast::sidecar

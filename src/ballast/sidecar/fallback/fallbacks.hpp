#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ballast/sidecar/fallback/stand_in.hpp"
#include "ballast/sidecar/proxy/callee.hpp"
#include "ballast/sidecar/proxy/forwarding.hpp"

namespace ballast::sidecar {

/// Whether any of the route's fallbacks could take this request, if it were never sent.
[[nodiscard]] bool has_fallback(const http::Head& request, const Route& route, const Handover& handover);

/// What another dependency's queue delivers never comes to the gate of the route that the request arrived on.
[[nodiscard]] inline bool may_queue_at(const Callee& callee, const Request& request) {
  return request.gate == nullptr || &callee.proxy->dependency() == &request.door;
}

/// Seeks an answer to a request whose call has failed: down its route's list, and down the list of each other
/// dependency that fails it too.
class Fallbacks : Pinned {
 public:
  enum class Step : std::uint8_t {
    wait,       ///< For the request's body, until `next_wake()` at the latest.
    call,       ///< Forward the request to `callee()`, and report `call_failed` or `call_answered`.
    queue,      ///< Offer the request to the queue of `last_failed()`, and report if that `answered`.
    stand_in,   ///< `stand_in()` has begun the reply.
    exhausted,  ///< Nothing can answer.
  };

  /// `reply` is what the caller gets if nothing answers.
  Fallbacks(Request& request, const Callee& first, const Ending& ending, LastReply reply);

  /// `so_far` is the first failure, with what all calls since have executed.
  [[nodiscard]] Step next(const Ending& so_far, Instant now);
  [[nodiscard]] Instant next_wake() const;

  [[nodiscard]] const Callee& callee() const { return callee_; }
  [[nodiscard]] const Callee& last_failed() const { return failures_.back().callee; }
  [[nodiscard]] const Ending& last_failure() const { return failures_.back().ending; }
  void call_failed(const Ending& ending);
  void call_answered(http::Head& reply, const Ending& so_far, Instant now);
  void answered(std::string_view kind, Instant now);

  /// Null unless a reply from memory has begun.
  [[nodiscard]] StandIn* stand_in() { return stand_in_ ? &*stand_in_ : nullptr; }

  /// Of the fallback that answered; empty if none has.
  [[nodiscard]] std::string_view kind() const { return kind_; }

  void replace_first_reply(LastReply reply) { first_reply_ = std::move(reply); }
  [[nodiscard]] LastReply take_first_reply();

 private:
  /// A call that failed, and how far down its list the search is.
  struct Failure {
    Callee callee;
    Ending ending;
    std::size_t position = 0;
  };

  // Each gives nothing if its fallback cannot take the request.
  std::optional<Step> offer(const config::StaticReply& reply, const Ending& so_far, Instant now);
  std::optional<Step> offer(const config::StaleCopy& stale, const Ending& so_far, Instant now);
  std::optional<Step> offer(const config::OtherDependency& other, const Ending& so_far, Instant now);
  std::optional<Step> offer(const config::QueuedDelivery& queue, const Ending& so_far, Instant now);

  Request& request_;
  LastReply first_reply_;
  std::vector<Failure> failures_;  // each was a fallback of the one before
  std::vector<const Proxy*> called_;
  const Proxy* executor_ = nullptr;  // the one that may have executed the request
  Callee callee_;
  std::optional<std::uint8_t> retries_left_;
  std::optional<StandIn> stand_in_;
  std::string_view kind_;
};

}  // namespace ballast::sidecar

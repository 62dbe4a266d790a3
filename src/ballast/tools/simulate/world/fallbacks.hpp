#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "ballast/tools/simulate/world/replica.hpp"
#include "ballast/tools/simulate/world/trip.hpp"

namespace ballast::tools::simulate {

/// The hop that a call is made through, and what the calls that failed before it leave to it.
struct Callee {
  const Hop* hop = nullptr;
  Safety safety = Safety::write;
  bool reads = false;
  /// What is left of the chain's allowance.
  std::optional<std::uint8_t> retries{};
};

/// Keeps a good reply for a stale fallback, or drops the copy that a write has outdated.
void note_good_reply(const Trip& asked, const Callee& callee, Instant now);

/// Walks the fallbacks of the calls that failed one request, the latest call's first.
class Fallbacks {
 public:
  Fallbacks(const Trip& asked, Instant deadline) : asked_{asked}, deadline_{deadline} {}

  void call_failed(const Callee& callee, const CallTerms& terms, const Ending& ending, const Reply& reply);

  /// The answer for the caller, or another dependency to call.
  [[nodiscard]] std::variant<Reply, Callee> next(Instant now);

  /// Counts the fallback, and marks its reply.
  [[nodiscard]] Reply answered(Reply reply, Instant now);

 private:
  struct Failure {
    Callee callee;
    Ending ending;
    std::size_t position = 0;
  };

  [[nodiscard]] std::optional<std::variant<Reply, Callee>> offer(const Failure& failure, Instant now);

  const Trip& asked_;
  const Instant deadline_;
  std::vector<Failure> failures_;
  std::vector<const Link*> called_;
  /// For when no fallback answers.
  Reply first_reply_;
  /// Where the request may have run.
  const Link* executor_ = nullptr;
  std::optional<std::uint8_t> retries_left_;
};

}  // namespace ballast::tools::simulate

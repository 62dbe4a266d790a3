#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ballast/core/time.hpp"
#include "ballast/http/head.hpp"

namespace ballast::sidecar {

/// Has the last word on whether a request that the stages have admitted is sent. It wakes the request's
/// stream when it may have decided.
class Gate {
 public:
  enum class State : std::uint8_t { waiting, open, shut };

  /// Once it is open or shut it stays so.
  [[nodiscard]] virtual State ask(Instant now) = 0;
  /// When to ask again at the latest.
  [[nodiscard]] virtual Instant next_wake() const = 0;

  /// Of an open gate: with a value, the request runs until then, whatever its caller does.
  [[nodiscard]] virtual std::optional<Instant> runs_until() const = 0;
  /// The request is never sent again once it may have run, whatever its method or route says.
  [[nodiscard]] virtual bool allows_one_run() const = 0;
  virtual void add_baggage(std::string& baggage) const = 0;

  // It is told of each attempt.
  virtual void sending() = 0;
  virtual void answered(const http::Head& reply) = 0;
  /// A gRPC reply had no content, and its trailers say this.
  virtual void answered_in_trailers(unsigned status) = 0;

 protected:
  ~Gate() = default;
};

}  // namespace ballast::sidecar

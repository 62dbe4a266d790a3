#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "ballast/context/facts.hpp"
#include "ballast/core/pinned.hpp"
#include "ballast/core/random.hpp"

namespace ballast::sidecar {

/// The deadlines of the requests that the service has been handed and has not answered. A call that it makes
/// with such a request's baggage is bound by the instant kept here, so the time that the service spent is
/// deducted. Once it has answered, background work with the same baggage is free. Thread-safe.
class Tickets : Pinned {
 public:
  /// One request's entry. Dropped unanswered, it goes on binding for a while: the service may not know
  /// that its caller has given up.
  class Stub {
   public:
    Stub() = default;

    [[nodiscard]] std::optional<context::Ticket> ticket() const;
    void move_deadline(Instant deadline);
    void answered();

   private:
    friend Tickets;
    struct Abandon {
      std::uint64_t number;
      void operator()(Tickets* tickets) const { tickets->abandon(number); }
    };

    Stub(Tickets& tickets, std::uint64_t number) : tickets_{&tickets, {number}} {}

    std::unique_ptr<Tickets, Abandon> tickets_{nullptr, {}};
  };

  explicit Tickets(std::uint64_t seed) : random_{seed}, issuer_{Random{~seed}.bits() >> 32U} {}

  [[nodiscard]] Stub issue(Instant deadline);

  [[nodiscard]] bool issued(const context::Ticket& ticket) const { return ticket.issuer == issuer_; }

  /// Nothing if the request has been answered.
  [[nodiscard]] std::optional<Instant> deadline_of(const context::Ticket& ticket, Instant now);

 private:
  struct Entry {
    std::uint64_t number = 0;  // its index, and random bits above that; zero while free
    Instant deadline{};
    bool abandoned = false;
  };

  void abandon(std::uint64_t number);

  // These need the mutex.
  [[nodiscard]] Entry* find(std::uint64_t number);
  void retire(std::uint64_t number);

  std::mutex mutex_;
  Random random_;
  const std::uint64_t issuer_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> free_;
  std::deque<std::uint64_t> abandoned_;  // the oldest first
};

}  // namespace ballast::sidecar

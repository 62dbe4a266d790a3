#pragma once

#include <memory>
#include <span>
#include <utility>

#include "ballast/library/client/headers.hpp"
#include "ballast/library/drive/judge.hpp"
#include "ballast/library/drive/remote.hpp"

namespace ballast::detail {

/// What a client makes of the end of an attempt, before the user's rules are asked.
struct Reading {
  Outcome outcome{};
  Quality quality = Quality::full;
};

/// The part of a driver that the libcurl and gRPC clients share: what goes into a request's headers, and
/// what a reply means. It is not thread-safe.
class ClientDriver : protected RemoteDriver {
 protected:
  /// `headers` are the request's own.
  ClientDriver(std::shared_ptr<PolicyState> policy, const Terms& terms, bool can_fall_back, Waker& waker,
               HeaderList headers);
  ~ClientDriver() = default;

  /// The request's own, with this attempt's context in place of any that they carried.
  [[nodiscard]] HeaderList headers_for(const Attempt& attempt, bool propagates) const;

  [[nodiscard]] Reading read_reply(unsigned status, const HeaderList& headers,
                                   std::span<const unsigned> retry_statuses) const;

  /// The attempt has really ended. If its reply is the one to answer with, it takes the place of `last`.
  template <class T>
  void land(Flight& flight, Reply<T> reply, const Reading& reading, Reply<T>& last) {
    flight.land();
    reply.attempt = flight.attempt.number;
    const Judge judge{.of_call = terms_.classifier, .of_policy = policy().options.classifier};
    const bool lost_tie = reading.outcome.reason == Reason::cancelled;  // which is not for a rule to judge
    const Outcome outcome = lost_tie ? reading.outcome : judge(reply, reading.outcome);
    if (report(reply.attempt, outcome, reading.quality)) std::move(reply).supersede(last);
  }

  [[nodiscard]] const Terms& terms() const { return terms_; }

 private:
  const Terms terms_;
  const HeaderList headers_;
};

/// How a call ends whose request is malformed, and so meets no stage.
inline constexpr Ending malformed_request{.reason = Reason::caller_fault, .executed = Executed::no};

}  // namespace ballast::detail

#include "ballast/curl/driver.hpp"

#include <stop_token>
#include <utility>

namespace ballast::detail {
namespace {

/// A server may be closing a connection that has been idle for longer, and a write could not be sent again.
constexpr Duration longest_idle_for_a_write = std::chrono::seconds{1};

}  // namespace

CurlDriver::CurlDriver(const Policy& policy, const Terms& terms, bool can_fall_back, const Means& means,
                       const HttpRequest& request, Reply<HttpResponse>& last)
    : ClientDriver{policy.state(), terms, can_fall_back, means.session, request.headers},
      means_{means},
      request_{request},
      last_{last} {}

Ending CurlDriver::run() {
  const std::stop_callback on_stop{terms().stop, [this] { means_.session.wake(); }};
  while (true) {
    if (terms().stop.stop_requested()) cancel();
    advance();
    if (is_finished()) return ending();
    means_.session.turn(between(policy().options.clock.exact_now(), next_wake()));
    collect();
  }
}

void CurlDriver::launch(std::size_t slot, const std::shared_ptr<Flight>& flight) {
  const Attempt& attempt = flight->attempt;
  const Origin& origin = means_.origins[attempt.endpoint.index];
  const HeaderList headers = headers_for(attempt, means_.options.propagate.value_or(!origin.is_secure));
  const Transfer::Order order{.attempt = attempt,
                              .origin = origin,
                              .request = request_,
                              .headers = headers,
                              .reuse = reuse_for(plan(slot))};
  Leg& leg = legs_.at(slot);
  leg.flight = flight;
  connecting(attempt.number);
  try {
    leg.transfer.emplace(means_.session.multi(), order, means_.options);
  } catch (...) {
    leg.failure = Cause::caught();
    means_.session.wake();
  }
}

void CurlDriver::interrupt(std::size_t slot) {
  Leg& leg = legs_.at(slot);
  leg.transfer.reset();
  leg.flight.reset();
  leg.failure = {};
}

Transfer::Reuse CurlDriver::reuse_for(const AttemptPlan& attempt) const {
  using enum Transfer::Reuse;
  if (attempt.fresh_connection) return none;
  if (terms().safety_or_write() != Safety::write) return any;
  const Duration idle = between(means_.session.last_heard(attempt.endpoint), policy().options.clock.now());
  return idle > longest_idle_for_a_write ? none : recent;
}

void CurlDriver::collect() {
  for (Leg& leg : legs_) {
    if (leg.transfer && leg.transfer->has_sent()) sent(leg.flight->attempt.number);
    if (leg.failure) {
      end(leg, {.cause = std::exchange(leg.failure, {})},
          {.outcome = Outcome::refused(Reason::out_of_resources)});
    }
  }
  int waiting = 0;
  while (const CURLMsg* message = curl_multi_info_read(means_.session.multi(), &waiting)) {
    auto* const leg = std::ranges::find_if(
        legs_, [message](const Leg& one) { return one.transfer && one.transfer->is(message->easy_handle); });
    if (leg != legs_.end() && message->msg == CURLMSG_DONE)
      conclude(*leg, leg->transfer->checked(message->data.result));
  }
}

void CurlDriver::conclude(Leg& leg, CURLcode code) {
  Transfer& transfer = *leg.transfer;
  if (code != CURLE_OK) {
    return end(leg, {.cause = Cause::returned(transfer.error_of(code))},
               {.outcome = transfer.outcome_of(code)});
  }

  means_.session.last_heard(leg.flight->attempt.endpoint.index) = policy().options.clock.now();
  HttpResponse& response = transfer.response();
  const Reading reading = read_reply(response.status, response.headers, means_.options.retry_statuses);
  if (reading.outcome.reason == Reason::ok) return end(leg, {.value = std::move(response)}, reading);
  end(leg, {.cause = Cause::returned(std::move(response))}, reading);
}

void CurlDriver::end(Leg& leg, Reply<HttpResponse> reply, const Reading& reading) {
  leg.transfer.reset();
  land(*std::exchange(leg.flight, nullptr), std::move(reply), reading, last_);
}

}  // namespace ballast::detail

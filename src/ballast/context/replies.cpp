#include "ballast/context/replies.hpp"

#include <algorithm>
#include <array>

#include "ballast/context/retry_after.hpp"
#include "ballast/context/tie.hpp"
#include "ballast/core/text.hpp"

namespace ballast::context {

Outcome outcome_of(const ReplySigns& reply, const ReplyRules& rules,
                   std::chrono::system_clock::time_point now) {
  if (reply.status < 400) return Outcome::success();
  // It would be the same again, and says nothing of how the dependency is now.
  if (reply.replayed == "true") return Outcome::caller_fault();
  if (reply.reason == key_in_progress && rules.keyed) return Outcome::in_progress();

  const bool listed = std::ranges::find(rules.retry_statuses, reply.status) != rules.retry_statuses.end();
  Outcome outcome{.reason = reason_for(reply.status), .transient = listed};
  // A sidecar that sheds one priority or tenant is not failing, and must not open the breaker for the rest.
  if (reply.reason == name_of(Reason::bulkhead_full)) outcome.reason = Reason::overloaded;
  outcome.turned_away = !reply.reason.empty() && reply.executed == name_of(Executed::no);
  if (!listed) return outcome;
  if (!reply.pushback) {
    outcome.retry_after = parse_retry_after(reply.retry_after, reply.date, now);
    return outcome;
  }
  // A pushback that is negative or malformed forbids a retry.
  const std::optional<std::uint64_t> count = whole_number(*reply.pushback);
  const Duration wait = count ? scaled(std::chrono::milliseconds{1}, static_cast<double>(*count)) : forever;
  outcome.transient = wait != forever;
  if (outcome.transient) outcome.retry_after = wait;
  return outcome;
}

Reason reason_for(unsigned status) {
  if (status >= 500) return status == 504 ? Reason::timeout : Reason::failed;
  if (status >= 400) return status == 429 ? Reason::overloaded : Reason::caller_fault;
  return Reason::ok;
}

bool is_tie_lost(const ReplySigns& reply) { return reply.status == 409 && reply.reason == tie_lost; }

unsigned status_for_grpc(std::uint64_t code) {
  // UNIMPLEMENTED is the answer to an unknown method, which must not open a breaker as 501 would.
  static constexpr auto statuses = std::to_array<unsigned>(
      {200, 499, 500, 400, 504, 404, 409, 403, 429, 400, 409, 400, 404, 500, 503, 500, 401});
  return code < statuses.size() ? statuses.at(code) : 500;
}

}  // namespace ballast::context

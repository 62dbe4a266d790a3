#include "ballast/library/client/driver.hpp"

#include <algorithm>
#include <array>

#include "ballast/context/facts.hpp"
#include "ballast/context/replies.hpp"

namespace ballast::detail {
namespace {

bool has_key(const HeaderList& headers) {
  return !value_of(headers, context::key_field).value_or("").empty();
}

/// Even a read is not hedged with a key, since the copy would only be told that the first is in progress.
Terms minding_key(Terms terms, const HeaderList& headers) {
  if (terms.safety_or_write() == Safety::read_only && has_key(headers)) terms.safety = Safety::idempotent;
  return terms;
}

bool carries_context(const Header& header) {
  static constexpr std::array names{context::timeout_field, context::retries_field, context::priority_field,
                                    context::baggage_field, context::tie_field};
  return std::ranges::any_of(names, [&header](std::string_view name) { return header.is(name); });
}

}  // namespace

ClientDriver::ClientDriver(std::shared_ptr<PolicyState> policy, const Terms& terms, bool can_fall_back,
                           Waker& waker, HeaderList headers)
    : RemoteDriver{std::move(policy), minding_key(terms, headers), can_fall_back, waker},
      terms_{terms},
      headers_{std::move(headers)} {}

HeaderList ClientDriver::headers_for(const Attempt& attempt, bool propagates) const {
  HeaderList headers;
  std::ranges::remove_copy_if(headers_, std::back_inserter(headers), carries_context);
  const auto add = [&headers](std::string_view name, std::string_view value) {
    headers.emplace_back(std::string{name}, std::string{value});
  };
  const std::string baggage = value_of(headers_, context::baggage_field).value_or("");
  if (propagates && policy().cautions.propagates) {
    attempt.write_headers(add, baggage);
    return headers;
  }
  std::string others;
  context::Facts{}.read_baggage(baggage, others, context::key_member);
  if (!others.empty()) add(context::baggage_field, others);
  return headers;
}

Reading ClientDriver::read_reply(unsigned status, const HeaderList& headers,
                                 std::span<const unsigned> retry_statuses) const {
  const Quality quality = value_of(headers, context::degraded_field) ? Quality::degraded : Quality::full;
  if (status < 400) return {.quality = quality};

  const auto first = [&headers](std::string_view name) -> std::optional<std::string_view> {
    const auto found = std::ranges::find_if(headers, [name](const Header& one) { return one.is(name); });
    return found != headers.end() ? std::optional<std::string_view>{found->value} : std::nullopt;
  };
  const context::ReplySigns signs{.status = status,
                                  .reason = first(context::reason_field).value_or(""),
                                  .executed = first(context::executed_field).value_or(""),
                                  .replayed = first(context::replayed_field).value_or(""),
                                  .retry_after = first("Retry-After").value_or(""),
                                  .date = first("Date").value_or(""),
                                  .pushback = first(context::pushback_field)};
  const bool may_be_tied =
      policy().pipeline.settings().hedge.tied && terms_.safety_or_write() == Safety::read_only;
  if (may_be_tied && context::is_tie_lost(signs)) return {.outcome = Outcome::tie_lost()};
  const context::ReplyRules rules{.retry_statuses = retry_statuses,
                                  .keyed = terms_.safety_or_write() != Safety::write && has_key(headers_)};
  return {.outcome = context::outcome_of(signs, rules, std::chrono::system_clock::now()), .quality = quality};
}

}  // namespace ballast::detail

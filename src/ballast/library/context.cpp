#include "ballast/library/context.hpp"

#include <algorithm>

#include "ballast/context/facts.hpp"
#include "ballast/core/retry/allowance.hpp"

namespace ballast {

Context Context::read(const HeaderReader& header, Caller caller, const Clock& clock) {
  context::Facts facts;
  std::string others;
  facts.read_timeout(header(context::timeout_field));
  facts.read_retries(header(context::retries_field));
  facts.read_priority(header(context::priority_field));
  facts.read_baggage(header(context::baggage_field), others);
  const Duration left = std::min(facts.stated().value_or(forever), facts.relayed().value_or(forever));
  return {.deadline = after(clock.now(), left),
          .retries = facts.retries(),
          .priority = facts.priority(caller == Caller::trusted),
          .caller = caller};
}

void Context::write(const HeaderWriter& header, std::string_view baggage, const Clock& clock) const {
  std::string others;
  std::string whole;
  context::Facts{}.read_baggage(baggage, others);
  // No hop lends more than this, so a larger figure was forged.
  const std::uint8_t lent = std::min(retries.value_or(Allowance::unclaimed), Allowance::unclaimed);
  const context::Values values{between(clock.now(), deadline), lent, priority};
  const auto send = [&header](std::string_view name, std::string_view value) {
    if (!value.empty()) header(name, value);
  };
  send(context::timeout_field, values.timeout());
  send(context::retries_field, values.retries());
  send(context::priority_field, values.priority());
  send(context::baggage_field, values.baggage(others, whole));
}

}  // namespace ballast

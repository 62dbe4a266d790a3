#include "ballast/drill/load.hpp"

#include <fmt/format.h>

#include "ballast/core/reason.hpp"

namespace ballast::drill {
namespace {

constexpr std::size_t most_pending = 20'000;

bool names_a_refusal(std::string_view text) {
  const auto* found = std::ranges::find(reason_names, text);
  return found != reason_names.end() && is_refusal(static_cast<Reason>(found - reason_names.begin()));
}

}  // namespace

Load::Load(net::Loop& loop, const tools::drill::Load& plan, std::string label,
           tools::drill::Experiment& experiment)
    : loop_{loop},
      plan_{plan},
      label_{std::move(label)},
      experiment_{experiment},
      pool_{loop, plan.to.host, plan.to.port},
      arrivals_{
          loop,
          {.start = loop.now(), .per_second = plan.per_second, .seed = std::hash<std::string>{}(label_)},
          [this](Instant due) { send(due); }} {}

void Load::list_waiting(std::vector<Duration>& ages) const {
  for (const Pending& request : pending_) ages.push_back(between(request.due, loop_.now()));
}

void Load::send(Instant due) {
  if (pending_.size() >= most_pending)
    return experiment_.halt(fmt::format("{} requests of the load are unanswered", most_pending), loop_.now());
  http::Fetch::Request request{.method = plan_.request.method,
                               .target = plan_.request.path,
                               .fields = plan_.headers,
                               .body = plan_.body,
                               .timeout = plan_.timeout};
  if (plan_.keyed) request.fields.emplace_back("Idempotency-Key", fmt::format("{}-{}", label_, ++sent_));
  const auto place = pending_.emplace(pending_.end());
  place->due = due;
  place->fetch.emplace(loop_, pool_, std::move(request), [this, place](const http::Fetch::Result& result) {
    note(result, place->due);
    pending_.erase(place);
  });
}

void Load::note(const http::Fetch::Result& result, Instant due) {
  if (!result && result.error() == http::Fetch::Error::out_of_resources)
    return experiment_.halt("the drill has no descriptor left for its load; raise `ulimit -n`", loop_.now());
  tools::drill::Tally one{.calls = 1};
  one.add_latency(between(due, loop_.now()));
  if (result) {
    const http::Head& reply = *result->head;
    one.good = reply.status < 400 ? 1 : 0;
    one.degraded = reply.find(http::Known::ballast_degraded) != nullptr ? 1 : 0;
    one.refused = names_a_refusal(reply.value_of(http::Known::ballast_reason)) ? 1 : 0;
  }
  experiment_.note(std::string{tools::drill::own_load}, one);
}

}  // namespace ballast::drill

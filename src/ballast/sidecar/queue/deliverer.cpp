#include "ballast/sidecar/queue/deliverer.hpp"

#include <algorithm>

#include "ballast/sidecar/once/durables.hpp"

namespace ballast::sidecar {
namespace {

/// How long a connection or a delivery vouches for the dependency.
constexpr Duration reachable_for = std::chrono::seconds{1};
constexpr std::size_t entries_per_survey = 256;
constexpr std::size_t most_deliveries = 8;

bool holds_all_back(Dependency& dependency, Instant now) {
  return std::ranges::all_of(dependency.routes(), [now](Route& route) {
    return route.queue == nullptr || route.pipeline.fallback().is_forced_on(now);
  });
}

}  // namespace

Deliverer::Deliverer(Proxy& proxy)
    : proxy_{proxy}, timer_{proxy.loop(), *this}, surveying_{proxy.loop(), *this} {
  timer_.set(proxy.loop().now());
}

void Deliverer::drain(std::function<void()> on_idle) {
  draining_ = true;
  on_idle_ = std::move(on_idle);
  wake();
}

void Deliverer::wake() {
  const Instant now = proxy_.loop().now();
  Instant due = advance_deliveries(now);
  if (!draining_) {
    due = std::min(due, survey(now));
    due = std::min(due, start_deliveries(now));
  }
  timer_.set(due);
  if (on_idle_ && deliveries_.empty()) std::exchange(on_idle_, {})();
}

Instant Deliverer::advance_deliveries(Instant now) {
  Instant first = never;
  for (auto delivery = deliveries_.begin(); delivery != deliveries_.end();) {
    if (const std::optional<Instant> due = delivery->advance(now)) {
      first = std::min(first, *due);
      ++delivery;
    } else {
      learn_from(*delivery, now);
      delivery = deliveries_.erase(delivery);
    }
  }
  return first;
}

void Deliverer::learn_from(const Delivery& delivery, Instant now) {
  switch (delivery.result()) {
    case Delivery::Result::missed: return;
    case Delivery::Result::held_back: return rest();
    case Delivery::Result::failed: width_ = 1; break;
    case Delivery::Result::delivered:
      width_ = std::min(width_ + 1, most_deliveries);
      reachable_until_ = after(now, reachable_for);
      survey_pause_ = shortest_survey_pause;
      break;
  }
  if (const auto& next = delivery.successor()) due_.push_back(*next);
}

/// Until the next survey.
void Deliverer::rest() {
  due_.clear();
  more_are_due_ = false;
  width_ = 1;
  reachable_until_ = Instant::min();
}

Instant Deliverer::survey(Instant now) {
  Dependency& dependency = proxy_.dependency();
  if (const auto found = surveying_.take(); found && *found) {
    dependency.queue().note((*found)->census);
    due_.assign((*found)->due.begin(), (*found)->due.end());
    more_are_due_ = due_.size() == entries_per_survey;
    if (holds_all_back(dependency, now)) rest();
  }
  if (surveying_.is_expected()) return never;
  if (now < next_survey_ && !(due_.empty() && more_are_due_)) return next_survey_;

  next_survey_ = after(now, survey_pause_);
  survey_pause_ = std::min(scaled(survey_pause_, 1.5), longest_survey_pause);
  more_are_due_ = false;
  dependency.durables()->store().submit(
      sql::Access::read,
      [queue = dependency.name_in_store()](sql::Connection& connection) {
        Survey found{.census = durable::count_entries(connection, queue)};
        if (found.census.waiting > 0) found.due = durable::due_entries(connection, queue, entries_per_survey);
        return found;
      },
      surveying_.expect());
  return never;
}

Instant Deliverer::start_deliveries(Instant now) {
  if (due_.empty() || deliveries_.size() >= width_) {
    knock_.reset();
    return never;
  }
  if (now >= reachable_until_) {
    if (!knock_) knock_.emplace(proxy_, static_cast<net::Watcher&>(*this), now);
    const std::optional<bool> answered = knock_->is_answered(now);
    if (!answered) return knock_->deadline();
    if (*answered) {
      reachable_until_ = after(now, reachable_for);
    } else {
      rest();
    }
  }
  knock_.reset();
  for (; !due_.empty() && deliveries_.size() < width_; due_.pop_front())
    deliveries_.emplace_back(proxy_, static_cast<net::Watcher&>(*this), due_.front());
  return never;
}

}  // namespace ballast::sidecar

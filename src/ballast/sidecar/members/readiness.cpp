#include "ballast/sidecar/members/readiness.hpp"

#include "ballast/sidecar/members/membership.hpp"

namespace ballast::sidecar {
namespace {

constexpr Duration recheck_ready_after = std::chrono::seconds{1};
constexpr Duration recheck_unready_after = std::chrono::milliseconds{200};
constexpr std::size_t most_knockers = 16;

/// An endpoint that has not been checked yet counts as up for calls, but that is no reason to invite any.
std::optional<bool> passes_checks(Dependency& inbound, Instant now) {
  std::optional<bool> verdict = false;
  for (const EndpointStatus& endpoint : inbound.routes().front().pipeline.metrics(now).endpoints) {
    if (endpoint.checks.is_down()) continue;
    if (endpoint.checks.passed() > 0) return true;
    verdict.reset();
  }
  return verdict;
}

}  // namespace

Readiness::Readiness(net::Loop& loop, const admin::Overview& overview, bool was_ready,
                     net::Watcher& on_change)
    : loop_{loop}, overview_{overview}, on_change_{on_change}, is_ready_{was_ready}, timer_{loop, *this} {
  timer_.set(loop.now());
}

std::optional<bool> Readiness::judge() {
  if (!overview_.file().inbound || !overview_.is_ready()) return false;
  if (overview_.membership->is_joining()) return std::nullopt;  // calls would only wait
  Dependency& inbound = *overview_.generation->dependencies.front();
  return inbound.config().health_check ? passes_checks(inbound, loop_.now()) : accepts_connections(inbound);
}

void Readiness::wake() {
  const std::optional<bool> verdict = judge();
  if (!verdict) return timer_.set(after(loop_.now(), recheck_unready_after));
  knockers_.clear();
  timer_.set(after(loop_.now(), *verdict ? recheck_ready_after : recheck_unready_after));
  // One failure is not worth telling a fleet.
  const bool failed_before = std::exchange(has_just_failed_, !*verdict);
  const bool is_ready = *verdict || (is_ready_ && !failed_before);
  const std::string_view obstacle = is_ready ? "" : name_obstacle();
  if (is_ready == is_ready_ && obstacle == obstacle_) return;
  is_ready_ = is_ready;
  obstacle_ = obstacle;
  on_change_.wake();
}

std::string_view Readiness::name_obstacle() const {
  const auto& inbound = overview_.file().inbound;
  if (!inbound) return {};
  if (overview_.stopping) return "it is stopping";
  if (!overview_.is_ready()) return "its supervised children are not ready";
  return inbound->health_check ? "no endpoint of `inbound` passes its health checks"
                               : "no endpoint of `inbound` accepts connections";
}

std::optional<bool> Readiness::accepts_connections(const Dependency& inbound) {
  if (knockers_.empty()) {
    knocks_end_ = after(loop_.now(), inbound.config().rules.policy.connect_timeout);
    for (const net::Target& target : inbound.targets() | std::views::take(most_knockers))
      knockers_.emplace_back(loop_, target, static_cast<net::Watcher&>(*this));
  }
  const auto any_is = [this](net::Dial::State state) {
    return std::ranges::any_of(knockers_, [state](const Knocker& one) { return one.dial.state() == state; });
  };
  if (any_is(net::Dial::State::connected)) return true;
  if (loop_.now() < knocks_end_ && any_is(net::Dial::State::dialling)) return std::nullopt;
  return false;
}

}  // namespace ballast::sidecar

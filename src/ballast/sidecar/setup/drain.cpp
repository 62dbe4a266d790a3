#include "ballast/sidecar/setup/drain.hpp"

#include "ballast/sidecar/log.hpp"
#include "ballast/sidecar/once/durables.hpp"

namespace ballast::sidecar {
namespace {

constexpr Duration look_every = std::chrono::milliseconds{50};

}  // namespace

Drain::Drain(net::Loop& loop, Crew& crew, std::shared_ptr<const Generation> generation,
             SocketNumbers& sockets, Duration delay, Supervision* children)
    : loop_{loop},
      crew_{crew},
      generation_{std::move(generation)},
      sockets_{sockets},
      children_{children},
      delay_{delay},
      began_{loop.now()},
      last_call_{began_},
      timer_{loop, *this} {
  timer_.set(began_);
}

void Drain::hurry() {
  if (phase_ < Phase::finishing_calls) close_all();
}

void Drain::wake() {
  const Instant now = loop_.now();
  timer_.set(after(now, look_every));
  const Instant limit = after(after(began_, delay_), generation_->file().drain.limit);
  if (children_ != nullptr) {
    // Requests that hang must not use up the time that the children need.
    const Instant latest = with_reserve(limit, children_->grace(), after(began_, delay_));
    if (phase_ >= Phase::serving_calls || now >= latest) children_->stop();
  }
  if (now >= limit && (children_ == nullptr || children_->is_over())) {
    log_warning("`drain.limit` has passed, so the calls that are left are cut off");
    if (const std::size_t lost = unstored_results(); lost > 0)
      log_warning(std::to_string(lost) + " replies could not be stored, so their outcomes will be unknown");
    timer_.set(never);
    return loop_.stop();
  }
  if (phase_ < Phase::finishing_calls && delay_ > Duration::zero() && has_new_calls(now)) last_call_ = now;
  if (phase_ == Phase::storing && unstored_results() == 0) loop_.stop();
  if (phase_ == Phase::accepting && now >= after(began_, delay_)) close_to_callers();
  if (phase_ == Phase::serving_calls && has_service_finished(now)) close_all();
}

/// Unless it is a child, nothing says so except that it has stopped calling.
bool Drain::has_service_finished(Instant now) const {
  return children_ != nullptr ? children_->is_over() : now >= after(last_call_, delay_);
}

void Drain::close_to_callers() {
  phase_ = Phase::finishing_requests;
  std::vector<std::string> addresses;
  for (const auto& [address, door] : generation_->plan->doors) {
    if (!door.faces_callers) continue;
    addresses.push_back(address);
    sockets_.erase(address);
  }
  crew_.close(std::move(addresses), [this] {
    loop_.post([this] {
      if (phase_ != Phase::finishing_requests) return;
      phase_ = Phase::serving_calls;
      wake();
    });
  });
}

void Drain::close_all() {
  phase_ = Phase::finishing_calls;
  sockets_.clear();
  crew_.drain([this] {
    loop_.post([this] {
      phase_ = Phase::storing;
      wake();
    });
  });
}

std::size_t Drain::unstored_results() const {
  if (generation_->dependencies.empty()) return 0;
  Durables* const durables = generation_->dependencies.front()->durables();
  return durables != nullptr ? durables->store().status().unstored_results : 0;
}

/// Whether a call to a dependency runs, or has ended since the last look.
bool Drain::has_new_calls(Instant now) {
  std::uint64_t calls = 0;
  bool running = false;
  for (Dependency& dependency : generation_->each_dependency()) {
    if (dependency.is_inbound() || !dependency.config().listen.is_set()) continue;
    for (Route& route : dependency.routes()) {
      const Metrics metrics = route.pipeline.metrics(now);
      calls += metrics.counts.total_calls();
      running |=
          std::ranges::any_of(metrics.endpoints, [](const EndpointStatus& one) { return one.in_flight > 0; });
    }
  }
  return std::exchange(calls_, calls) != calls || running;
}

}  // namespace ballast::sidecar

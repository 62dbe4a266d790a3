#include "ballast/grpc/driver.hpp"

#include <utility>

#include "ballast/context/replies.hpp"
#include "ballast/grpc/metadata.hpp"

namespace ballast::detail {
namespace {

/// A watch on a channel cannot be cancelled, and holds up the end of its client.
constexpr Duration longest_watch = std::chrono::milliseconds{100};

/// On gRPC's monotonic clock, so that a step of the wall clock changes nothing.
gpr_timespec from_now(Duration span) {
  if (span == forever) return gpr_inf_future(GPR_CLOCK_MONOTONIC);
  return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC), gpr_time_from_nanos(span.count(), GPR_TIMESPAN));
}

}  // namespace

GrpcDriver::GrpcDriver(std::shared_ptr<const Channels> channels, const Poller& poller, const Terms& terms,
                       bool can_fall_back, HeaderList metadata)
    : ClientDriver{channels->policy.state(), terms, can_fall_back, *this, std::move(metadata)},
      channels_{std::move(channels)},
      queue_{poller.queue()},
      closing_{poller.closing()} {}

void GrpcDriver::begin() {
  nudge = [queue = queue_, weak = weak_from_this()] {
    Poller::post(queue, [weak] {
      if (const auto self = weak.lock()) self->step();
    });
  };
  step([this] {
    self_ = shared_from_this();
    on_stop_.emplace(terms().stop, nudge);
    on_closing_.emplace(closing_, nudge);
  });
}

void GrpcDriver::step(const std::function<void()>& news) {
  std::unique_lock lock{mutex_};
  if (news) news();
  if (is_finished()) return;
  if (terms().stop.stop_requested() || closing_.stop_requested()) cancel();
  advance();
  if (!is_finished()) {
    alarm_ = policy().options.clock.alarm(next_wake(), nudge);
    return;
  }
  alarm_.reset();
  on_stop_.reset();
  on_closing_.reset();
  const auto self = std::move(self_);
  lock.unlock();
  answer();
}

void GrpcDriver::launch(std::size_t slot, const std::shared_ptr<Flight>& flight) {
  const std::shared_ptr<Rpc> rpc = make_rpc();
  rpc->flight = flight;
  rpcs_.at(slot) = rpc;
  connecting(flight->attempt.number);
  connect(rpc);
}

void GrpcDriver::interrupt(std::size_t slot) {
  const std::shared_ptr<Rpc> rpc = rpcs_.at(slot).lock();
  if (!rpc) return;
  if (rpc->has_started) {
    rpc->context.TryCancel();
  } else {
    rpc->flight->land();
  }
}

/// gRPC says UNAVAILABLE both of a call that never left and of one that was cut off. So a call starts only on
/// a channel that is connected, and from then on counts as perhaps executed.
void GrpcDriver::connect(const std::shared_ptr<Rpc>& rpc) {
  if (!rpc->is_wanted()) return;
  const Attempt& attempt = rpc->flight->attempt;
  grpc::Channel& channel = *channels_->to.at(attempt.endpoint.index);
  const grpc_connectivity_state state = channel.GetState(/*try_to_connect=*/true);
  if (state == GRPC_CHANNEL_READY && attempt.time_left() > Duration::zero()) return start(rpc);
  if (state == GRPC_CHANNEL_IDLE || state == GRPC_CHANNEL_CONNECTING) {
    const auto look_again = [self = shared_from_this(), rpc](bool /*changed*/) {
      self->step([&] { self->connect(rpc); });
    };
    return channel.NotifyOnStateChange(state, from_now(longest_watch), queue_.get(), Poller::tag(look_again));
  }
  const std::string_view address =
      attempt.endpoint.name.empty() ? channels_->options.address : attempt.endpoint.name;
  const grpc::Status status{grpc::UNAVAILABLE, "could not connect to " + std::string{address}};
  give_up(rpc, Cause::returned(GrpcError{.status = status}), Outcome::never_sent());
}

void GrpcDriver::start(const std::shared_ptr<Rpc>& rpc) {
  const Attempt& attempt = rpc->flight->attempt;
  const GrpcOptions& options = channels_->options;
  try {
    if (options.configure) options.configure(rpc->context);
  } catch (...) {
    return give_up(rpc, Cause::caught(), Outcome::refused(Reason::out_of_resources));
  }
  add_metadata(rpc->context, headers_for(attempt, options.propagate));
  rpc->context.set_deadline(from_now(attempt.time_left()));
  rpc->has_started = true;
  sent(attempt.number);
  send(*rpc, Poller::tag(
                 [self = shared_from_this(), rpc](bool ok) { self->step([&] { self->finish(*rpc, ok); }); }));
}

void GrpcDriver::give_up(const std::shared_ptr<Rpc>& rpc, Cause cause, const Outcome& outcome) {
  Poller::post(queue_, [self = shared_from_this(), rpc, kept = std::move(cause), outcome] {
    self->step([&] { self->receive(*rpc, kept, {.outcome = outcome}); });
  });
}

void GrpcDriver::finish(Rpc& rpc, bool is_readable) {
  if (!rpc.is_wanted()) return rpc.flight->land();
  if (!is_readable && rpc.status.ok()) rpc.status = {grpc::INTERNAL, "the response could not be parsed"};
  const grpc::StatusCode code = rpc.status.error_code();
  HeaderList metadata = reply_metadata(rpc.context);
  Reading reading = read_reply(context::status_for_grpc(static_cast<std::uint64_t>(code)), metadata,
                               channels_->options.retry_statuses);
  if (code == grpc::OK) return receive(rpc, {}, reading);
  // A server cancels the call at its deadline, and that can arrive before our own timer is looked at.
  if (code == grpc::CANCELLED && rpc.flight->attempt.time_left() == Duration::zero())
    reading.outcome = Outcome::timed_out();
  receive(rpc, Cause::returned(GrpcError{.status = rpc.status, .metadata = std::move(metadata)}), reading);
}

}  // namespace ballast::detail

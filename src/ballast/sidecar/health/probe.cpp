#include "ballast/sidecar/health/probe.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "ballast/net/tls/context.hpp"
#include "ballast/sidecar/health/grpc_health.hpp"

namespace ballast::sidecar {
namespace probing {
namespace {

using Verdict = Probe::Result::Verdict;

/// The rest of a longer reply is not waited for.
constexpr std::size_t most_read = std::size_t{64} * 1024;

/// A timeout that is noticed later than this was slept through.
constexpr Duration held_up = std::chrono::milliseconds{250};

net::Target target_of(const config::Probe& config) {
  const config::Address& address = config.address;
  net::Target target{.host = address.host, .port = address.port, .path = address.path};
  if (address.secure)
    target.tls = std::make_shared<net::TlsClient>(net::TlsClient::Options{.verify = config.verify});
  return target;
}

Probe::Result failed(std::string why) { return {.verdict = Verdict::failed, .why = std::move(why)}; }

Probe::Result failed(const net::Failure& failure) {
  if (failure.kind == net::Failure::Kind::http_protocol) return failed(failure.why);
  return failed((failure.is_of_tls() ? "TLS failed: " : "no connection could be made: ") + failure.why);
}

Probe::Result short_of_descriptors() {
  return {.verdict = Verdict::unknown, .why = std::string{describe(http::Fetch::Error::out_of_resources)}};
}

}  // namespace
}  // namespace probing

Probe::Result Probe::Result::overdue(Instant deadline, Instant now, std::string why) {
  if (between(deadline, now) <= probing::held_up) return probing::failed(std::move(why));
  return {.verdict = Verdict::unknown, .why = "this process was held up during the check"};
}

Probe::Probe(net::Loop& loop, const config::Probe& config)
    : Probe{loop, config, probing::target_of(config), http::Protocol::http1} {}

Probe::Probe(net::Loop& loop, config::Probe config, net::Target target, http::Protocol protocol)
    : loop_{loop}, config_{std::move(config)}, timer_{loop, *this} {
  if (config_.way == config::Probe::Way::tcp) {
    host_.emplace(loop, std::move(target));
  } else {
    if (config_.way == config::Probe::Way::grpc) protocol = http::Protocol::http2;
    pool_.emplace(loop, std::move(target), http::Pool::Options{.protocol = protocol});
  }
}

void Probe::check(OnDone on_done) {
  cancel();
  on_done_ = std::move(on_done);
  deadline_ = after(loop_.read_clock(), config_.timeout);
  if (pool_) {
    fetch_.emplace(loop_, *pool_, request(), [this](const http::Fetch::Result& got) { finish(judge(got)); });
    return;
  }
  dial_.emplace(loop_, *host_, static_cast<net::Watcher&>(*this));
  // A dial that failed at once wakes nobody, so the timer has to.
  timer_.set(dial_->state() == net::Dial::State::dialling ? deadline_ : loop_.now());
}

void Probe::cancel() {
  timer_.set(never);
  dial_.reset();
  fetch_.reset();
  if (pool_) pool_->hang_up();
}

void Probe::wake() {
  switch (dial_->state()) {
    case net::Dial::State::dialling: return finish(timed_out());
    case net::Dial::State::connected: return finish({});
    case net::Dial::State::unreachable: return finish(probing::failed(dial_->failure()));
    case net::Dial::State::out_of_resources: return finish(probing::short_of_descriptors());
  }
}

http::Fetch::Request Probe::request() const {
  http::Fetch::Request request = config_.way == config::Probe::Way::grpc
                                     ? grpc::health_request(config_.service)
                                     : http::Fetch::Request{.target = config_.path};
  request.fields.insert(request.fields.end(), config_.headers.begin(), config_.headers.end());
  if (!config_.has_header("user-agent")) request.fields.emplace_back("User-Agent", "ballast-probe");
  request.timeout = config_.timeout;
  request.largest_body = probing::most_read;
  request.cuts_body_short = true;
  return request;
}

Probe::Result Probe::judge(const http::Fetch::Result& reply) const {
  if (!reply) {
    if (reply.error() == http::Fetch::Error::timeout) return timed_out();
    if (reply.error() == http::Fetch::Error::out_of_resources) return probing::short_of_descriptors();
    return fetch_->failure() ? probing::failed(fetch_->failure())
                             : probing::failed(std::string{describe(reply.error())});
  }
  const unsigned status = reply->head->status;
  if (config_.way == config::Probe::Way::grpc && status == 200) {
    const std::optional<std::string> objection = grpc::objection_in(*reply);
    return objection ? probing::failed(*objection) : Result{};
  }
  const bool passes = config_.statuses.empty() ? status < 400 && config_.way == config::Probe::Way::http
                                               : std::ranges::count(config_.statuses, status) > 0;
  return passes ? Result{} : probing::failed(fmt::format("it answered {}", status));
}

Probe::Result Probe::timed_out() const {
  return Result::overdue(deadline_, loop_.now(),
                         fmt::format("no answer came within {:g}s", in_seconds(config_.timeout)));
}

void Probe::finish(Result result) {
  cancel();
  std::exchange(on_done_, {})(std::move(result));
}

}  // namespace ballast::sidecar

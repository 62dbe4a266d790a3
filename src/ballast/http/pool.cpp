#include "ballast/http/pool.hpp"

#include "ballast/http/http2/multiplexer.hpp"

namespace ballast::http {
namespace {

using namespace std::chrono_literals;

constexpr Duration sweep_interval = 1s;
constexpr std::size_t most_idle = 1024;
constexpr std::uint32_t age_steps = 21;  // of one percent each

}  // namespace

Pool::Pool(net::Loop& loop, net::Target target, const Options& options)
    : loop_{loop},
      host_{loop, std::move(target)},
      authority_{host_.target().authority()},
      max_age_{options.max_age},
      sweep_{loop, *this} {
  if (options.protocol == Protocol::http2) start_multiplexing();
}

Pool::~Pool() = default;

void Pool::start_multiplexing() {
  multiplexer_ =
      std::make_unique<http2::Multiplexer>(loop_, host_, authority_, [this] { return next_lifetime(); });
}

void Pool::hang_up() {
  idle_.clear();
  if (multiplexer_) start_multiplexing();
}

Duration Pool::next_lifetime() { return scaled(max_age_, 1 - (0.01 * (opened_++ % age_steps))); }

ClientStreamPtr Pool::open(net::Watcher& watcher, Reuse reuse) {
  return multiplexer_ ? multiplexer_->open(watcher, reuse) : open_http1(watcher, reuse);
}

ClientStreamPtr Pool::open_http1(net::Watcher& watcher, Reuse reuse) {
  const Instant now = loop_.now();
  // The newest is taken, so that the surplus from a burst stays idle and is closed. If it will not do, it is
  // closed now: the new connection takes its place.
  while (!idle_.empty()) {
    Idle newest = std::move(idle_.back());
    idle_.pop_back();
    if (reuse == Reuse::none || (reuse == Reuse::recent && now - newest.since > recently)) break;
    // It may have been spoilt in this very turn of the loop, and not yet have been told.
    if (now < newest.connection->retires() && newest.connection->is_reusable()) {
      return http1::ClientConnection::lend(std::move(newest.connection), watcher);
    }
  }
  const Instant retires = after(now, next_lifetime());
  return http1::ClientConnection::lend(
      std::make_unique<http1::ClientConnection>(loop_, host_, authority_, static_cast<Home&>(*this), retires),
      watcher);
}

void Pool::take_back(std::unique_ptr<http1::ClientConnection> connection) {
  const Instant now = loop_.now();
  if (now >= connection->retires() || idle_.size() >= most_idle) return;
  if (idle_.empty()) sweep_.set(after(now, sweep_interval));
  idle_.push_back({.connection = std::move(connection), .since = now});
}

void Pool::discard(http1::ClientConnection& connection) {
  std::erase_if(idle_, [&](const Idle& idle) { return idle.connection.get() == &connection; });
}

void Pool::wake() {
  const Instant now = loop_.now();
  std::erase_if(idle_, [now](const Idle& idle) {
    return now - idle.since >= longest_idle || now >= idle.connection->retires();
  });
  if (!idle_.empty()) sweep_.set(after(now, sweep_interval));
}

}  // namespace ballast::http

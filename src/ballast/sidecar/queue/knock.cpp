#include "ballast/sidecar/queue/knock.hpp"

#include <algorithm>

#include "ballast/sidecar/faults/streams.hpp"

namespace ballast::sidecar {

Knock::Knock(Proxy& proxy, net::Watcher& watcher, Instant now)
    : deadline_{after(now, proxy.dependency().config().rules.policy.connect_timeout)} {
  constexpr std::size_t most_at_once = 4;
  const std::size_t endpoints = proxy.dependency().config().endpoints.size();
  if (endpoints == 0) return;
  const std::size_t first = proxy.seed() % endpoints;
  for (std::size_t i = 0; i < std::min(endpoints, most_at_once); ++i) {
    const std::size_t endpoint = (first + i) % endpoints;
    streams_.push_back(faults::open(
        proxy.loop(), watcher, proxy.dependency().hazards().failing_check(endpoint, true, forever, now),
        [&] { return proxy.pool(endpoint).open(watcher, http::Pool::Reuse::none); }));
  }
}

std::optional<bool> Knock::is_answered(Instant now) const {
  const auto any_is = [this](http::ClientStream::State state) {
    return std::ranges::any_of(streams_, [state](const auto& stream) { return stream->state() == state; });
  };
  if (any_is(http::ClientStream::State::open)) return true;
  if (now < deadline_ && any_is(http::ClientStream::State::connecting)) return std::nullopt;
  return false;
}

}  // namespace ballast::sidecar

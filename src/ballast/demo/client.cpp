#include "ballast/demo/client.hpp"

#include <utility>

#include "ballast/demo/loopback.hpp"
#include "ballast/demo/scene.hpp"

namespace ballast::demo {

Client::Client(net::Loop& loop, std::span<const std::uint16_t> ports, unsigned attempts)
    : loop_{loop}, attempts_{attempts} {
  for (const std::uint16_t port : ports) pools_.emplace_back(loop, loopback, port);
}

Client::Call::Call(Client& client, std::string_view baggage, http::Fetch::OnDone on_done)
    : client_{client}, request_{.target = "/stock", .timeout = caller_timeout}, on_done_{std::move(on_done)} {
  if (!baggage.empty()) request_.fields.emplace_back("baggage", baggage);
  attempt();
}

void Client::Call::attempt() {
  ++attempts_;
  http::Pool& pool = client_.pools_[client_.turn_++ % client_.pools_.size()];
  fetch_.emplace(client_.loop_, pool, request_, [this](http::Fetch::Result reply) {
    const bool failed = !reply || reply->head->status >= 500;
    if (failed && attempts_ < client_.attempts_) return attempt();
    std::exchange(on_done_, {})(std::move(reply));
  });
}

}  // namespace ballast::demo

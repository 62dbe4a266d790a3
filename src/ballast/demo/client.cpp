#include "ballast/demo/client.hpp"

#include <utility>

#include "ballast/demo/loopback.hpp"
#include "ballast/demo/scene.hpp"

namespace ballast::demo {

Client::Client(net::Loop& loop, std::span<const std::uint16_t> ports, unsigned attempts, double lost_replies)
    : loop_{loop}, attempts_{attempts}, lost_replies_{lost_replies} {
  for (const std::uint16_t port : ports) pools_.emplace_back(loop, loopback, port);
}

Client::Call::Call(Client& client, http::Fetch::Request request, http::Fetch::OnDone on_done)
    : client_{client}, request_{std::move(request)}, on_done_{std::move(on_done)} {
  request_.timeout = caller_timeout;
  attempt();
}

void Client::Call::attempt() {
  ++attempts_;
  http::Pool& pool = client_.pools_[client_.turn_++ % client_.pools_.size()];
  fetch_.emplace(client_.loop_, pool, request_, [this](http::Fetch::Result reply) {
    if (client_.random_.fraction() < client_.lost_replies_) reply = std::unexpected{http::Fetch::Error::lost};
    const bool failed = !reply || reply->head->status >= 500;
    if (failed && attempts_ < client_.attempts_) return attempt();
    std::exchange(on_done_, {})(std::move(reply));
  });
}

Ending ending_of(const http::Fetch::Result& reply) {
  if (!reply) return Ending::failed;
  if (!reply->head->value_of("Ballast-Degraded").empty()) return Ending::degraded;
  return reply->head->status == 200 ? Ending::succeeded : Ending::failed;
}

http::Fetch::Request stock_request(std::string_view baggage) {
  http::Fetch::Request request{.target = "/stock"};
  if (!baggage.empty()) request.fields.emplace_back("baggage", baggage);
  return request;
}

http::Fetch::Request payment(std::size_t number) {
  return {
      .method = "POST", .target = "/pay", .fields = {{"Idempotency-Key", "order-" + std::to_string(number)}}};
}

}  // namespace ballast::demo

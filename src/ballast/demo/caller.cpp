#include "ballast/demo/caller.hpp"

#include "ballast/demo/loopback.hpp"

namespace ballast::demo {
namespace {

Ending ending_of(const http::Fetch::Result& reply) {
  if (!reply) return Ending::failed;
  if (!reply->head->value_of("Ballast-Degraded").empty()) return Ending::degraded;
  return reply->head->status == 200 ? Ending::succeeded : Ending::failed;
}

}  // namespace

Caller::Caller(net::Loop& loop, std::span<const std::uint16_t> ports) : loop_{loop} {
  for (const std::uint16_t port : ports) pools_.emplace_back(loop, loopback, port);
}

void Caller::call(Instant due) {
  const std::size_t number = started_++;
  in_flight_.try_emplace(
      number, loop_, pools_[number % pools_.size()],
      http::Fetch::Request{.target = "/stock", .timeout = caller_timeout},
      [this, number, due](const http::Fetch::Result& reply) {
        ended_.push_back({.ending = ending_of(reply), .latency = between(due, loop_.now())});
        in_flight_.erase(number);
      });
}

}  // namespace ballast::demo

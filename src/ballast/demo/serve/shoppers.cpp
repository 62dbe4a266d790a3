#include "ballast/demo/serve/shoppers.hpp"

#include <string>

#include "ballast/demo/client.hpp"
#include "ballast/demo/loopback.hpp"

namespace ballast::demo {
namespace {

constexpr std::uint64_t requests_per_order = 4;
/// After the demo was suspended, all the calls that it missed are due at once.
constexpr std::size_t most_in_flight = 200;

http::Fetch::Request shoppers_request(std::uint64_t number) {
  const std::string id = std::to_string(number);
  if (number % requests_per_order != 0) return {.target = "/orders/" + id};
  return {.method = "POST", .target = "/orders", .fields = {{"Idempotency-Key", "shopper-" + id}}};
}

}  // namespace

Shoppers::Shoppers(net::Loop& loop, std::uint16_t gateway) : loop_{loop}, gateway_{loop, loopback, gateway} {}

void Shoppers::set_active(bool active) {
  if (!active) return arrivals_.reset();
  arrivals_.emplace(loop_, traffic::Arrivals::Terms{.start = loop_.read_clock(), .per_second = per_second},
                    [this](Instant /*due*/) { call(); });
}

void Shoppers::call() {
  if (in_flight_.size() >= most_in_flight) return;
  const std::uint64_t number = ++started_;
  in_flight_.try_emplace(number, loop_, gateway_, shoppers_request(number),
                         [this, number](const http::Fetch::Result& reply) {
                           ++ended_.at(std::to_underlying(ending_of(reply)));
                           in_flight_.erase(std::uint64_t{number});
                         });
}

}  // namespace ballast::demo

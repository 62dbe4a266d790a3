// HTTP with libcurl: a read is hedged past a replica that hangs, and a write that may have run is not
// repeated.

#include "ballast/curl.hpp"

#include <iostream>

#include "servers/web_server.hpp"

using namespace std::chrono_literals;
using sample::WebServer;

int main() {
  const WebServer healthy{
      [](const auto& /*request*/, const auto& /*line*/) { return ballast::HttpResponse{.body = "12"}; }};
  const WebServer stuck{[](const auto& /*request*/, const WebServer::Line& line) {
    line.await_hang_up();
    return std::nullopt;
  }};
  const ballast::Policy policy{{.name = "inventory",
                                .endpoints = {stuck.address(), healthy.address()},
                                .timeout = 5s,
                                .hedge = {.after = 20ms}}};
  const ballast::CurlClient inventory{policy};

  const auto last_known = [] { return ballast::HttpResponse{.body = "10"}; };
  const auto stock = inventory.call({.path = "/stock/42"}, last_known);
  std::cout << (stock ? stock->body : stock.error().message()) << '\n';

  const WebServer crashing{[](const auto& /*request*/, const auto& /*line*/) { return std::nullopt; }};
  const ballast::CurlClient payments{ballast::Policy{{.name = "payments"}}, {.address = crashing.address()}};
  const auto charge = payments.call({.method = "POST",
                                     .path = "/charges",
                                     .headers = {{"Content-Type", "application/json"}},
                                     .body = R"({"cents": 500})"});
  std::cout << (charge ? charge->body : charge.error().message()) << '\n';

  return stock && stock->body == "12" && !charge && crashing.requests().size() == 1 ? 0 : 1;
}

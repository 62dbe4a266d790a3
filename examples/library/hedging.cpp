// Serves a request with a hedged read, and passes the request's deadline on to the next service.

#include <iostream>
#include <map>
#include <string>
#include <thread>

#include "ballast/ballast.hpp"

using namespace std::chrono_literals;

namespace {

using Headers = std::map<std::string, std::string>;

/// Stands for an HTTP client. The first host to be asked straggles, and the reply is an echo.
std::string get(std::string_view host, const Headers& headers, const std::stop_token& stop) {
  static const std::string straggler{host};
  while (host == straggler && !stop.stop_requested()) std::this_thread::sleep_for(1ms);
  return headers.at("baggage");
}

std::string fetch(const ballast::Attempt& attempt, const std::string& baggage) {
  Headers headers;
  attempt.write_headers([&](auto name, auto value) { headers.emplace(name, value); }, baggage);
  return get(attempt.endpoint.name, headers, attempt.stop_token());
}

}  // namespace

int main() {
  Headers request{{"Ballast-Timeout", "5000"}, {"baggage", "user=7"}};

  const ballast::Policy prices{{.name = "prices", .endpoints = {"a", "b"}, .hedge = {.after = 20ms}}};
  const ballast::ThreadPool pool{8};

  const auto context = ballast::Context::read([&](auto name) { return request[std::string{name}]; });
  const auto reply = prices.call({.safety = ballast::read_only, .context = context},
                                 pool.isolate(fetch, request["baggage"]));

  std::cout << "the winner carried " << reply.value_or("nothing") << '\n';
  return reply && reply->ends_with(",user=7") && reply.attempts() == 2 ? 0 : 1;
}

// Retries a busy service, and answers from a cache once it is down.

#include <iostream>

#include "ballast/ballast.hpp"

using namespace std::chrono_literals;

namespace {

struct Response {
  int status = 0;
  int stock = 0;
};

/// Busy at first, then well, then gone.
class Client {
 public:
  std::expected<Response, std::error_code> get_stock(ballast::Instant /*deadline*/) {
    ++requests_;
    if (requests_ == 1) return Response{.status = 503};
    if (requests_ == 2) return Response{.status = 200, .stock = 12};
    return std::unexpected{std::make_error_code(std::errc::connection_refused)};
  }

 private:
  int requests_ = 0;
};

}  // namespace

int main() {
  Client client;
  const Response last_known{.status = 200, .stock = 10};

  const auto http = ballast::Classifier{}.on_value<Response>([](const Response& response) {
    if (response.status == 503) return ballast::Outcome::transient_failure();
    return response.status >= 500 ? ballast::Outcome::failure() : ballast::Outcome::success();
  });
  const ballast::Policy inventory{{.name = "inventory", .bulkhead = {.limit = 20}, .timeout = 800ms},
                                  {.classifier = http}};

  auto fetch = [&](const ballast::Attempt& attempt) { return client.get_stock(attempt.deadline); };
  auto cached = [&](const ballast::Error& error) {
    std::cout << error.message() << '\n';
    return last_known;
  };

  const ballast::Result<Response> fresh = inventory.call(ballast::read_only, fetch, cached);
  const ballast::Result<Response> stale = inventory.call(ballast::read_only, fetch, cached);

  std::cout << fresh->stock << " in stock, after " << fresh.attempts() << " attempts\n"
            << stale->stock << " in stock, from the cache: " << name_of(stale.reason()) << '\n';
  return fresh->stock == 12 && !fresh.from_fallback() && stale.from_fallback() ? 0 : 1;
}

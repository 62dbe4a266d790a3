// Cancels an attempt that hangs, and gets its answer from the next.

#include "ballast/asio.hpp"

#include <iostream>

#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>

namespace asio = boost::asio;
using namespace std::chrono_literals;

namespace {

asio::awaitable<int> fetch_price(const ballast::Attempt& attempt) {
  asio::steady_timer network{co_await asio::this_coro::executor, attempt.number == 1 ? 1h : 0h};
  co_await network.async_wait(asio::use_awaitable);
  co_return 42;
}

asio::awaitable<bool> show_price(ballast::Policy prices) {
  const auto executor = co_await asio::this_coro::executor;
  auto call = ballast::async_call(executor, prices, ballast::read_only, fetch_price, asio::use_awaitable);
  const ballast::Result<int> price = co_await std::move(call);

  std::cout << price.value_or(0) << ", after " << price.attempts() << " attempts\n";
  co_return price.value_or(0) == 42;
}

}  // namespace

int main() {
  const ballast::Policy prices{{.name = "prices", .retry = {.attempt_timeout = 300ms}}};
  asio::io_context context;
  auto shown = asio::co_spawn(context, show_price(prices), asio::use_future);
  context.run();
  return shown.get() ? 0 : 1;
}

#pragma once

#include "ballast/demo/loopback_server.hpp"
#include "ballast/demo/serve/layout.hpp"
#include "ballast/http/pool.hpp"

namespace ballast::demo {

/// The service `orders`. For any request it asks for stock and then for coupons, and for a POST it then
/// charges. It forwards `baggage`, and makes no retries of its own.
class OrderService final : http::Service, Pinned {
 public:
  OrderService(net::Loop& loop, const Layout& layout);

 private:
  class Checkout;

  std::unique_ptr<http::Handler> serve(http::ServerStream& stream) override;

  net::Loop& loop_;
  http::Pool inventory_;
  http::Pool coupons_;
  http::Pool payment_;
  LoopbackServer server_;
};

}  // namespace ballast::demo

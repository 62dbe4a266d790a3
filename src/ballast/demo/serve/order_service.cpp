#include "ballast/demo/serve/order_service.hpp"

#include <deque>
#include <vector>

#include "ballast/http/fetch.hpp"

namespace ballast::demo {

class OrderService::Checkout final : public http::Handler {
 public:
  Checkout(OrderService& service, http::ServerStream& stream)
      : loop_{service.loop_}, stream_{stream}, baggage_{stream.request().value_of("baggage")} {
    steps_.push_back({.pool = &service.inventory_, .request = {.target = "/stock"}});
    steps_.push_back({.pool = &service.coupons_, .request = {.target = "/coupons"}});
    if (stream.request().method == "POST") {
      steps_.push_back(
          {.pool = &service.payment_,
           .request = {.method = "POST", .target = "/charges", .fields = {{"Ballast-Step", "charge"}}}});
    }
  }

  std::optional<Instant> advance(Instant /*now*/) override {
    if (stream_.caller_left()) return std::nullopt;
    if (fetch_) return never;
    if (failed_ || steps_.empty()) {
      answer();
      return std::nullopt;
    }
    take_step();
    return never;
  }

 private:
  struct Step {
    http::Pool* pool;
    http::Fetch::Request request;
  };

  void take_step() {
    Step step = std::move(steps_.front());
    steps_.pop_front();
    if (!baggage_.empty()) step.request.fields.emplace_back("baggage", baggage_);
    fetch_.emplace(loop_, *step.pool, std::move(step.request),
                   [this](const http::Fetch::Result& reply) { note(reply); });
  }

  void note(const http::Fetch::Result& reply) {
    failed_ = !reply || reply->head->status != 200;
    if (reply && degraded_.empty()) degraded_ = reply->head->value_of("Ballast-Degraded");
    fetch_.reset();
    stream_.wake();
  }

  /// A reply that was put together from a fallback's says so.
  void answer() {
    if (failed_) return http::answer(stream_, 503, {}, "");
    std::vector<http::Field> fields{{.name = "Content-Type", .value = "application/json"}};
    if (!degraded_.empty()) fields.push_back({.name = "Ballast-Degraded", .value = degraded_});
    http::answer(stream_, 200, fields, "{\"ok\": true}\n");
  }

  net::Loop& loop_;
  http::ServerStream& stream_;
  std::string baggage_;
  std::deque<Step> steps_;
  std::string degraded_;
  bool failed_ = false;
  std::optional<http::Fetch> fetch_;
};

OrderService::OrderService(net::Loop& loop, const Layout& layout)
    : loop_{loop},
      inventory_{loop, loopback, layout.port_towards("inventory")},
      coupons_{loop, loopback, layout.port_towards("coupons")},
      payment_{loop, loopback, layout.port_towards("payment")},
      server_{loop, *this, layout.own_port("orders")} {}

std::unique_ptr<http::Handler> OrderService::serve(http::ServerStream& stream) {
  return std::make_unique<Checkout>(*this, stream);
}

}  // namespace ballast::demo

#include "ballast/sidecar/worker.hpp"

#include "ballast/sidecar/seed.hpp"

namespace ballast::sidecar {

Worker::Worker(Dependencies& dependencies, const http::Patience& patience, Journal* journal)
    : server_{std::in_place, loop_, patience} {
  Random seeds{fresh_seed()};
  for (Dependency& dependency : dependencies)
    proxies_.emplace_back(loop_, dependency, proxies_, orphans_, journal, seeds.bits());
  thread_ = std::jthread{[this] {
    loop_.run();
    server_.reset();
    deliverers_.clear();
    orphans_.clear();
    proxies_.clear();
  }};
}

void Worker::deliver() {
  for (Proxy& proxy : proxies_) {
    if (config::has_queue(proxy.dependency().config())) deliverers_.emplace_back(proxy);
  }
}

void Worker::drain(std::function<void()> on_empty) {
  // Both connections and deliveries can leave orphans.
  const std::function<void()> one_less = [this, left = std::make_shared<std::size_t>(deliverers_.size() + 1),
                                          done = std::move(on_empty)] {
    if (--*left == 0) orphans_.drain(done);
  };
  for (Deliverer& deliverer : deliverers_) deliverer.drain(one_less);
  server_->drain(one_less);
}

Worker::~Worker() {
  loop_.post([this] { loop_.stop(); });
}

}  // namespace ballast::sidecar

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
    orphans_.clear();
    proxies_.clear();
  }};
}

void Worker::drain(std::function<void()> on_empty) {
  server_->drain([this, done = std::move(on_empty)] { orphans_.drain(done); });
}

Worker::~Worker() {
  loop_.post([this] { loop_.stop(); });
}

}  // namespace ballast::sidecar

#include "ballast/sidecar/worker.hpp"

#include "ballast/sidecar/seed.hpp"

namespace ballast::sidecar {

Worker::Worker(Dependencies& dependencies, const http::Patience& patience, Journal* journal)
    : server_{std::in_place, loop_, patience} {
  Random seeds{fresh_seed()};
  for (Dependency& dependency : dependencies)
    proxies_.emplace_back(loop_, dependency, proxies_, journal, seeds.bits());
  thread_ = std::jthread{[this] {
    loop_.run();
    server_.reset();
    proxies_.clear();
  }};
}

Worker::~Worker() {
  loop_.post([this] { loop_.stop(); });
}

}  // namespace ballast::sidecar

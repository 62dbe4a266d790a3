#pragma once

#include <deque>
#include <memory>
#include <string_view>
#include <vector>

#include "ballast/core/random.hpp"
#include "ballast/http/pool.hpp"
#include "ballast/http/service.hpp"
#include "ballast/sidecar/dependency.hpp"
#include "ballast/sidecar/hops/peers.hpp"
#include "ballast/sidecar/proxy/journal.hpp"
#include "ballast/sidecar/proxy/problem.hpp"

namespace ballast::sidecar {

class Orphans;

enum class Fallback : bool { off, on };

/// One worker's part in serving a dependency: its connections to the endpoints.
class Proxy final : public http::Service, Pinned {
 public:
  /// `siblings` are all the worker's proxies. `journal` may be null.
  Proxy(net::Loop& loop, Dependency& dependency, std::deque<Proxy>& siblings, Orphans& orphans,
        Journal* journal, std::uint64_t seed);

  [[nodiscard]] std::unique_ptr<http::Handler> serve(http::ServerStream& stream) override;
  void reject(http::ServerStream& stream, const http::Rejection& rejection) override;

  /// Forwards a request by its route, and guards it if it is a write that needs that. As `serve`, it may
  /// answer at once and return null.
  [[nodiscard]] std::unique_ptr<http::Handler> start(http::ServerStream& stream, Fallback fallback);
  /// Answers a request that no route takes, and writes the journal.
  void refuse(http::ServerStream& stream, const Problem& problem);

  [[nodiscard]] Orphans& orphans() { return orphans_; }
  [[nodiscard]] net::Loop& loop() { return loop_; }
  [[nodiscard]] Dependency& dependency() { return dependency_; }
  [[nodiscard]] Peers& peers() { return peers_; }
  [[nodiscard]] Journal* journal() { return journal_; }
  [[nodiscard]] std::uint64_t seed() { return random_.bits(); }
  [[nodiscard]] http::Pool& pool(std::size_t endpoint);
  /// This worker's proxy of the dependency with that name, or null.
  [[nodiscard]] Proxy* sibling(std::string_view name);

 private:
  net::Loop& loop_;
  Dependency& dependency_;
  std::deque<Proxy>& siblings_;
  Orphans& orphans_;
  Journal* journal_;
  Random random_;
  Peers peers_;
  std::vector<std::unique_ptr<http::Pool>> pools_;  // each is made on first use
};

}  // namespace ballast::sidecar

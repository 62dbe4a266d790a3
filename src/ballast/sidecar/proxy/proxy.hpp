#pragma once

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
class Shift;

/// What a worker has for all its proxies. `journal` may be null.
struct Workplace {
  net::Loop& loop;
  Orphans& orphans;
  Journal* journal = nullptr;
};

enum class Fallback : bool { off, on };

/// Answers a request that no route takes, and tells `journal` unless that is null.
void refuse(http::ServerStream& stream, const Problem& problem, Journal* journal,
            std::string_view dependency);

/// One worker's part in serving a dependency: its connections to the endpoints.
class Proxy : Pinned {
 public:
  Proxy(const Workplace& workplace, Shift& shift, Dependency& dependency, std::uint64_t seed);

  /// Goes on with the connections to those endpoints that are reached as before.
  void share_pools_of(Proxy& earlier);

  /// As a service's.
  [[nodiscard]] std::unique_ptr<http::Handler> serve(http::ServerStream& stream);

  /// Forwards a request by its route, and guards it if it is a write that needs that. As `serve`, it may
  /// answer at once and return null.
  [[nodiscard]] std::unique_ptr<http::Handler> start(http::ServerStream& stream, Fallback fallback);
  void refuse(http::ServerStream& stream, const Problem& problem) {
    sidecar::refuse(stream, problem, journal_, dependency_.config().name);
  }

  [[nodiscard]] const config::File& file() const;
  /// Keeps this proxy and its siblings from being destroyed.
  [[nodiscard]] http::Use use();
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
  Shift& shift_;
  Orphans& orphans_;
  Journal* journal_;
  Random random_;
  Peers peers_;
  std::vector<std::shared_ptr<http::Pool>> pools_;  // each is made on first use
};

}  // namespace ballast::sidecar

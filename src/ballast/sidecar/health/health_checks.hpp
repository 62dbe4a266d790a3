#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "ballast/core/random.hpp"
#include "ballast/net/loop.hpp"
#include "ballast/sidecar/setup/generation.hpp"

namespace ballast::sidecar {

/// Checks the endpoints of every dependency that has a `health_check`, on the main thread. The verdicts are
/// kept with the rest of each endpoint's health, and so pass from one generation to the next.
class HealthChecks : Pinned {
 public:
  explicit HealthChecks(net::Loop& loop);
  ~HealthChecks();

  /// An endpoint whose check has not changed keeps its rhythm, and a check of it that is running goes on.
  void follow(const Generation& generation);

  /// Why an endpoint's last failed check failed; empty if none has.
  [[nodiscard]] std::string_view last_failure(const std::string& dependency,
                                              const std::string& endpoint) const;

 private:
  class Checker;
  /// By the names of the dependency and of the endpoint.
  using Checkers = std::map<std::pair<std::string, std::string>, std::unique_ptr<Checker>>;

  net::Loop& loop_;
  Random random_;
  std::size_t running_ = 0;
  Checkers checkers_;
};

}  // namespace ballast::sidecar

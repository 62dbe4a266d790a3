#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ballast/sidecar/setup/generation.hpp"
#include "ballast/sidecar/supervise/child.hpp"

namespace ballast::sidecar {

/// Which children stand behind which endpoints of one generation.
class Posts {
 public:
  Posts() = default;
  /// An endpoint that no child serves any more is freed of what was said of it.
  Posts(const Generation& generation, const std::vector<const Child*>& children, Instant now);

  /// Tells each endpoint's health whether a child behind it is ready.
  void publish(Instant now) const;

  [[nodiscard]] bool has(const Child& child) const;
  /// Whether a child behind `inbound` is ready, or there is none.
  [[nodiscard]] bool is_inbound_ready() const;

 private:
  struct Post {
    std::shared_ptr<Dependency> dependency;
    std::uint32_t endpoint;
    std::vector<const Child*> children{};

    [[nodiscard]] bool is_ready() const;
    void publish(Instant now) const;
  };

  std::vector<Post> posts_;
};

}  // namespace ballast::sidecar

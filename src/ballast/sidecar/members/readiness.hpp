#pragma once

#include <list>
#include <optional>

#include "ballast/net/dial.hpp"
#include "ballast/sidecar/admin/overview.hpp"

namespace ballast::sidecar {

/// Decides whether this sidecar's service is fit to be sent calls: it is not stopping, its supervised
/// children are ready, and some endpoint of `inbound` passes its health checks or, if it has none, accepts
/// connections.
class Readiness final : net::Watcher, Pinned {
 public:
  /// It looks at `overview` only from the loop, by when that must have a generation.
  Readiness(net::Loop& loop, const admin::Overview& overview, bool was_ready, net::Watcher& on_change);

  [[nodiscard]] bool is_ready() const { return is_ready_; }
  /// Why it is not ready. Empty until that is known, and without `inbound`.
  [[nodiscard]] std::string_view obstacle() const { return obstacle_; }

 private:
  /// A connection that is only made.
  struct Knocker {
    Knocker(net::Loop& loop, net::Target target, net::Watcher& watcher)
        : host{loop, std::move(target)}, dial{loop, host, watcher} {}

    net::Host host;
    net::Dial dial;
  };

  void wake() override;
  /// Nothing while it is not known.
  [[nodiscard]] std::optional<bool> judge();
  [[nodiscard]] std::string_view name_obstacle() const;
  [[nodiscard]] std::optional<bool> accepts_connections(const Dependency& inbound);

  net::Loop& loop_;
  const admin::Overview& overview_;
  net::Watcher& on_change_;
  bool is_ready_;
  std::string_view obstacle_;
  bool has_just_failed_ = false;
  std::list<Knocker> knockers_;
  Instant knocks_end_{};
  net::Timer timer_;
};

}  // namespace ballast::sidecar

#pragma once

#include <cstddef>
#include <expected>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/net/timer.hpp"
#include "ballast/sidecar/admin/order.hpp"
#include "ballast/sidecar/setup/generation.hpp"

namespace ballast::sidecar::admin {

/// Its `match`; or for the requests that match none, "(other)", or "(all)" if there are no routes.
[[nodiscard]] std::string_view route_name(const Dependency& dependency, const Route& route);

/// An override that holds on one route.
struct Override {
  const Dependency& dependency;
  const Route& route;
  Setting setting;
  /// It is the file's `force`.
  bool standing = false;
  Duration left = forever;
};

/// Carries out an operator's orders, and logs when each begins and ends. It is used on the main thread.
///
/// The core would notice an expiry only at the next call, so a timer ends each override on time.
class Switchboard final : net::Watcher, Pinned {
 public:
  explicit Switchboard(net::Loop& loop) : loop_{loop}, timer_{loop, *this} {}

  /// Call it while the generation before still exists. Orders pass to the routes of the same names, and new
  /// standing overrides are logged.
  void follow(const Generation& generation);

  /// Returns on how many routes it had an effect, or what is wrong with the order. `author` is for the log.
  [[nodiscard]] std::expected<std::size_t, std::string> carry_out(const Order& order, std::string_view author,
                                                                  Instant now);

  /// In the order of the file.
  [[nodiscard]] std::vector<Override> overrides(Instant now) const;

 private:
  /// One stage of one route.
  struct Switch {
    Dependency& dependency;
    Route& route;
    Setting standing;
    Position ordered = Position::lifted;
    Instant until = never;

    [[nodiscard]] std::string title() const;
    void set(Position position, Instant now, Instant end);
    void lift(std::string_view how, Instant now);
  };

  [[nodiscard]] std::expected<std::vector<Switch*>, std::string> find(const Order& order);
  void wake() override;

  net::Loop& loop_;
  std::vector<Switch> switches_;
  net::Timer timer_;
};

}  // namespace ballast::sidecar::admin

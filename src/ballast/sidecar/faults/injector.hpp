#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/net/blackout.hpp"
#include "ballast/net/timer.hpp"
#include "ballast/sidecar/faults/order.hpp"
#include "ballast/sidecar/once/durables.hpp"
#include "ballast/sidecar/setup/generation.hpp"
#include "ballast/sidecar/supervise/supervision.hpp"

namespace ballast::sidecar::faults {

/// Injects the faults of one drill at a time, and lifts them when their lease runs out. It is used on the
/// main thread, which no fault touches.
class Injector final : net::Watcher, Pinned {
 public:
  /// Why an order was not carried out, with the status that says so.
  struct Refusal {
    unsigned status;
    std::string why;
  };

  /// Either pointer may be null.
  Injector(net::Loop& loop, Durables* durables, const Supervision* supervision)
      : durables_{durables}, supervision_{supervision}, timer_{loop, *this} {}
  ~Injector() { lift("the sidecar stops"); }

  /// Faults pass to the dependencies of the same names, unless the file no longer allows them.
  void follow(std::shared_ptr<const Generation> generation);

  /// All of it or none. `author` is for the log.
  [[nodiscard]] std::optional<Refusal> carry_out(const Order& order, std::string_view author, Instant now);

  /// Those that hold, in the order in which they were given.
  [[nodiscard]] const std::vector<std::shared_ptr<Injected>>& injected() const { return injected_; }
  [[nodiscard]] const std::string& drill() const { return drill_; }

 private:
  [[nodiscard]] std::optional<Refusal> vet(const Order& order) const;
  void begin(const std::shared_ptr<Injected>& injected);
  void renew(Instant until);
  void lift(std::string_view why);
  void aim();
  void wake() override { lift("its lease ran out"); }

  Durables* durables_;
  const Supervision* supervision_;
  std::shared_ptr<const Generation> generation_;
  std::string drill_;
  std::uint32_t serial_ = 0;
  std::vector<std::shared_ptr<Injected>> injected_;
  std::list<net::Blackout> blackouts_;
  /// Why the last faults ended.
  std::string ending_;
  Instant until_ = never;
  net::Timer timer_;
};

}  // namespace ballast::sidecar::faults

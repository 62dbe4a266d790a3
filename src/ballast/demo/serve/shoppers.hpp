#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "ballast/demo/figures.hpp"
#include "ballast/http/fetch.hpp"
#include "ballast/traffic/arrivals.hpp"

namespace ballast::demo {

/// A steady load on the gateway. Most requests look at an order, and the others place one.
class Shoppers : Pinned {
 public:
  static constexpr double per_second = 50;

  Shoppers(net::Loop& loop, std::uint16_t gateway);

  [[nodiscard]] bool are_active() const { return arrivals_.has_value(); }
  void set_active(bool active);

  [[nodiscard]] std::uint64_t count(Ending ending) const { return ended_.at(std::to_underlying(ending)); }

 private:
  void call();

  net::Loop& loop_;
  http::Pool gateway_;
  std::map<std::uint64_t, http::Fetch> in_flight_;
  std::uint64_t started_ = 0;
  std::array<std::uint64_t, 3> ended_{};
  std::optional<traffic::Arrivals> arrivals_;
};

}  // namespace ballast::demo

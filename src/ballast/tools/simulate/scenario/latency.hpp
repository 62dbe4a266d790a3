#pragma once

#include <cstdint>
#include <string>

#include "ballast/core/random.hpp"

namespace ballast::tools::simulate {

/// A distribution of durations.
class Latency {
 public:
  Latency() = default;

  [[nodiscard]] static Latency fixed(Duration span) { return {Shape::fixed, span, span}; }
  [[nodiscard]] static Latency uniform(Duration least, Duration most) {
    return {Shape::uniform, least, most};
  }
  [[nodiscard]] static Latency exponential(Duration mean) { return {Shape::exponential, mean, mean}; }
  [[nodiscard]] static Latency log_normal(Duration median, Duration p99);

  [[nodiscard]] Duration draw(Random& random) const { return shape_ == Shape::fixed ? first_ : vary(random); }

  /// Such as "10 ms to 20 ms".
  [[nodiscard]] std::string text() const;

 private:
  enum class Shape : std::uint8_t { fixed, uniform, exponential, log_normal };

  Latency(Shape shape, Duration first, Duration second) : shape_{shape}, first_{first}, second_{second} {}

  [[nodiscard]] Duration vary(Random& random) const;

  Shape shape_ = Shape::fixed;
  Duration first_{};
  Duration second_{};
  double sigma_ = 0;
};

}  // namespace ballast::tools::simulate

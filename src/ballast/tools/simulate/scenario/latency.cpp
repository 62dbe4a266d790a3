#include "ballast/tools/simulate/scenario/latency.hpp"

#include <cmath>
#include <limits>

#include <boost/random/exponential_distribution.hpp>
#include <boost/random/normal_distribution.hpp>

#include "ballast/tools/simulate/scenario/figure.hpp"

namespace ballast::tools::simulate {
namespace {

/// The 99th percentile of the standard normal distribution.
constexpr double sigmas_to_p99 = 2.326348;

/// For Boost's distributions, which are quick and, unlike the standard ones, the same with every compiler.
struct Generator {
  using result_type = std::uint64_t;

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
  result_type operator()() const { return random->bits(); }

  Random* random;
};

}  // namespace

Latency Latency::log_normal(Duration median, Duration p99) {
  Latency latency{Shape::log_normal, median, p99};
  latency.sigma_ = std::log(in_seconds(p99) / in_seconds(median)) / sigmas_to_p99;
  return latency;
}

Duration Latency::vary(Random& random) const {
  if (shape_ == Shape::uniform) return random.within(first_, second_);
  Generator generator{&random};
  if (shape_ == Shape::exponential)
    return scaled(first_, boost::random::exponential_distribution<>{}(generator));
  return scaled(first_, std::exp(sigma_ * boost::random::normal_distribution<>{}(generator)));
}

std::string Latency::text() const {
  switch (shape_) {
    case Shape::uniform: return text_of(first_) + " to " + text_of(second_);
    case Shape::exponential: return text_of(first_) + " on average";
    case Shape::log_normal: return text_of(first_) + " (p99 " + text_of(second_) + ")";
    default: return text_of(first_);
  }
}

}  // namespace ballast::tools::simulate

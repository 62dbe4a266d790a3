#include "ballast/core/detect/fixed.hpp"

#include <stdexcept>

namespace ballast {

FixedDetector::FixedDetector(const FixedSettings& settings, Instant now)
    : last_{now},
      interval_{settings.interval},
      silence_{scaled(settings.interval, settings.missed)},
      margin_{settings.margin.value_or(settings.interval / 2)} {
  if (silence_ == Duration::zero())
    throw std::invalid_argument{"a fixed detector's `interval` and `missed` must be above zero"};
}

double FixedDetector::suspicion(Instant now) const {
  return in_seconds(between(last_, now)) / in_seconds(interval_);
}

}  // namespace ballast

#include "ballast/core/detect/phi.hpp"

#include <cmath>
#include <numbers>
#include <stdexcept>

namespace ballast {
namespace phi_model {
namespace {

// What is assumed of a peer at first, and how many heartbeats that assumption is worth.
constexpr float first_jitter = 0.1F;
constexpr float first_losses = 0.1F;
constexpr double first_weight = 8;

// How many heartbeats each mean remembers. That of runs counts only the gaps with a loss.
constexpr double recent_memory = 16;
constexpr double lasting_memory = 256;
constexpr double period_memory = 32;
constexpr double run_memory = 32;
/// Runs fade far more slowly than they are learned, since a link that had them will have them again.
constexpr double run_fading = 20'000;

// A spotless record does not prove a perfect network.
constexpr double least_jitter = 0.02;
constexpr double least_loss = 0.005;
// These bound the time to detect a peer, however badly it was heard.
constexpr double most_loss = 0.6;
constexpr double longest_run = 8;

/// A gap moves the period as if it were off by at most this share, so that losses hardly stretch it.
constexpr double period_pull = 0.125;
/// In periods. Heartbeats closer than this were duplicated or queued, and tell nothing of the next.
constexpr double shortest_gap = 0.25;
/// The phi beyond which a gap was an outage.
constexpr double outage = 16;

double moved(double mean, double sample, double memory, std::uint32_t earlier_samples) {
  return mean + ((sample - mean) / std::min(memory, first_weight + earlier_samples));
}

}  // namespace
}  // namespace phi_model

/// What each part of an account of a silence adds to phi.
struct PhiDetector::Surprise {
  double first_loss;
  double further_loss;
  double period_late;

  [[nodiscard]] double of_losing(double count) const {
    return count < 1 ? 0 : first_loss + ((count - 1) * further_loss);
  }
};

PhiDetector::PhiDetector(const PhiSettings& settings, Instant now)
    : last_{now},
      threshold_{settings.threshold},
      period_{in_seconds(settings.interval)},
      jitter_{.recent = phi_model::first_jitter, .lasting = phi_model::first_jitter},
      losses_{.recent = phi_model::first_losses, .lasting = phi_model::first_losses} {
  if (period_ <= 0 || threshold_ <= 0 || !std::isfinite(threshold_))
    throw std::invalid_argument{"a phi detector's `interval` and `threshold` must be above zero"};
}

void PhiDetector::WaryMean::add(double sample, std::uint32_t earlier_samples) {
  using namespace phi_model;
  recent = static_cast<float>(moved(recent, sample, recent_memory, earlier_samples));
  lasting = static_cast<float>(moved(lasting, sample, lasting_memory, earlier_samples));
}

PhiDetector::Surprise PhiDetector::surprise() const {
  using namespace phi_model;
  const double loss = std::clamp(losses_.value(), least_loss, most_loss);
  const double further = std::clamp(1 - (1.0 / run_), loss, most_loss);
  return {.first_loss = -std::log10(loss),
          .further_loss = -std::log10(further),
          .period_late = std::numbers::log10e / std::max(jitter_.value(), least_jitter)};
}

// In these two, what one more loss adds is constant after the first. So the likeliest account has none, one,
// or as many as can be.

double PhiDetector::suspicion(Instant now) const {
  const Surprise cost = surprise();
  const double silence = in_seconds(between(last_, now)) / period_;
  const double due = std::floor(silence);
  const auto account = [&](double lost) {
    return cost.of_losing(lost) + (cost.period_late * std::max(silence - lost - 1, 0.0));
  };
  return std::min({account(0), account(1), account(std::max(due - 1, 0.0)), account(due)});
}

Duration PhiDetector::patience(double phi) const {
  const Surprise cost = surprise();
  const auto silence = [&](double lost) {
    return lost + 1 + ((phi - cost.of_losing(lost)) / cost.period_late);
  };
  double longest = silence(0);
  if (phi > cost.first_loss) {
    const double most_lost = std::ceil((phi - cost.first_loss) / cost.further_loss);
    longest = std::max({longest, silence(1), silence(most_lost)});
  }
  return scaled(std::chrono::seconds{1}, longest * period_);
}

void PhiDetector::heard(Instant now) {
  const double gap = in_seconds(between(last_, now)) / period_;
  if (gap >= phi_model::shortest_gap) {
    // One outage says nothing of the peer's habits, but two in a row are a habit.
    const bool is_out = gap > 2 && suspicion(now) > phi_model::outage;
    if (!is_out || was_out_) learn(gap);
    was_out_ = is_out;
  }
  last_ = std::max(last_, now);
}

void PhiDetector::learn(double gap) {
  using namespace phi_model;
  const double lost = std::max(std::round(gap) - 1, 0.0);
  jitter_.add(std::abs(gap - lost - 1), samples_);
  losses_.add(lost > 0 ? 1 : 0, samples_);
  run_ += static_cast<float>(lost > 0 ? (std::min(lost, longest_run) - run_) / run_memory
                                      : (1 - run_) / run_fading);
  period_ *= moved(1, std::clamp(gap, 1 - period_pull, 1 + period_pull), period_memory, samples_);
  if (samples_ < lasting_memory) ++samples_;
}

}  // namespace ballast

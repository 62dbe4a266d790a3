#pragma once

#include <cstdint>

#include "ballast/core/detect/detector.hpp"

namespace ballast {

struct PhiSettings {
  /// How often the peer is expected to be heard. It is a first guess, which the heartbeats then correct.
  Duration interval = std::chrono::seconds{1};
  /// The phi at which the peer is suspect.
  double threshold = 8;
};

/// An accrual detector: phi is -log10 of the chance that a live peer stays silent for so long.
///
/// A normal distribution of gaps makes one lost heartbeat look all but impossible. So this learns how often
/// heartbeats are lost and how late they come, and takes the likeliest account of a silence: so many were
/// lost, and the next is late. It keeps running means and no samples, in 64 bytes.
class PhiDetector final : public Detector {
 public:
  /// Throws `std::invalid_argument` unless the interval and the threshold are above zero.
  PhiDetector(const PhiSettings& settings, Instant now);

  void heard(Instant now) override;
  /// Phi. It is zero until the next heartbeat is due.
  [[nodiscard]] double suspicion(Instant now) const override;
  [[nodiscard]] Instant suspect_at() const override { return after(last_, patience(threshold_)); }

  /// The silence at which suspicion reaches `phi`, for those who act at several levels.
  [[nodiscard]] Duration patience(double phi) const;
  [[nodiscard]] Instant last_heard() const { return last_; }

 private:
  /// The greater of a short and a long running mean, so that trouble is learned fast and forgotten slowly.
  struct WaryMean {
    float recent;
    float lasting;

    void add(double sample, std::uint32_t earlier_samples);
    [[nodiscard]] double value() const { return std::max(recent, lasting); }
  };

  struct Surprise;

  [[nodiscard]] Surprise surprise() const;
  void learn(double gap);

  Instant last_;
  double threshold_;
  double period_;    // in seconds
  WaryMean jitter_;  // how far a heartbeat is from when one was due, in periods
  WaryMean losses_;  // the share of gaps in which any was lost
  float run_ = 1;    // how many were lost in such a gap
  std::uint32_t samples_ = 0;
  bool was_out_ = false;
};

}  // namespace ballast

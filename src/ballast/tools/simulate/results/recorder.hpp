#pragma once

#include <cstdint>
#include <vector>

#include "ballast/tools/simulate/results/histogram.hpp"
#include "ballast/tools/simulate/results/result.hpp"

namespace ballast::tools::simulate {

/// What a user got.
enum class Answer : std::uint8_t { full, degraded, failed };

/// Counts what happens in a run, in memory that does not depend on its length. Times count from its start.
class Recorder {
 public:
  explicit Recorder(const Plan& plan);

  /// Returns a bit for each window that the request, and all that it causes, counts in.
  [[nodiscard]] std::uint16_t note_request(Duration at, std::size_t load);
  void note_answer(Duration asked_at, std::uint16_t windows, Answer answer, Duration waited);
  void note_arrival(Duration at, std::size_t tier, std::uint16_t windows);
  /// A request holds a worker, or will, though its caller has left.
  void note_waste(std::size_t tier, std::uint16_t windows);

  [[nodiscard]] std::vector<WindowResult> windows() const;
  [[nodiscard]] std::vector<Slice> slices() const;

 private:
  struct Tally {
    std::uint64_t requests = 0;
    std::uint64_t good = 0;
    std::uint64_t degraded = 0;
    std::uint64_t slow = 0;
    Histogram waits{};
    // These two are by tier.
    std::vector<std::uint64_t> arrivals{};
    std::vector<std::uint64_t> wasted{};
    std::vector<std::uint64_t> requests_by_load{};
  };

  template <class Count>
  void count_in(std::uint16_t windows, Count count);
  [[nodiscard]] Tally& slice_at(Duration at) { return slices_[static_cast<std::size_t>(at / slice_length_)]; }
  [[nodiscard]] WindowResult result_of(const Tally& tally, const Window& window) const;

  const Plan& plan_;
  const Duration slice_length_;
  /// By load, the windows that its requests may count in.
  std::vector<std::uint16_t> windows_of_load_;
  std::vector<Tally> windows_;
  std::vector<Tally> slices_;
};

}  // namespace ballast::tools::simulate

#include "ballast/tools/simulate/results/histogram.hpp"

#include <cmath>

namespace ballast::tools::simulate {

std::optional<double> Histogram::percentile(double share) const {
  if (total_ == 0) return std::nullopt;
  const auto rank = static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(total_)));
  std::size_t bucket = 0;
  for (std::uint64_t seen = buckets_.front(); seen < rank;) seen += buckets_.at(++bucket);
  const std::uint64_t shift = std::max<std::uint64_t>(bucket >> precision, 1) - 1;
  const std::uint64_t middle = ((bucket - (shift << precision)) << shift) + ((std::uint64_t{1} << shift) / 2);
  return in_seconds(std::clamp(Duration{static_cast<Duration::rep>(middle)}, least_, most_));
}

}  // namespace ballast::tools::simulate

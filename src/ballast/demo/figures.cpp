#include "ballast/demo/figures.hpp"

#include <algorithm>

namespace ballast::demo {

std::size_t Figures::count(Ending ending) const {
  return static_cast<std::size_t>(std::ranges::count(calls, ending, &Call::ending));
}

double Figures::percentile_ms(std::size_t percent) const {
  std::vector<Call> sorted = calls;
  std::ranges::sort(sorted, {}, &Call::latency);
  const std::size_t rank = ((sorted.size() * percent) + 99) / 100;
  return std::chrono::duration<double, std::milli>{sorted.at(rank - 1).latency}.count();
}

double Figures::per_call(std::size_t amount) const {
  return static_cast<double>(amount) / static_cast<double>(calls.size());
}

}  // namespace ballast::demo

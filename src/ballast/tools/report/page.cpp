#include "ballast/tools/report/page.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace ballast::tools::report {

std::string conclusion_of(const Page& page) {
  const std::size_t all = page.verdicts.size();
  const auto failed = std::ranges::count(page.verdicts, false, &Verdict::holds);
  if (all == 0) return {};
  if (all == 1) return failed == 0 ? "The expectation holds" : "The expectation fails";
  if (failed == 0) return fmt::format("All {} expectations hold", all);
  return fmt::format("{} of {} expectations fail{}", failed, all, failed == 1 ? "s" : "");
}

std::string span_of(const Period& period) {
  return period.to > period.from ? fmt::format("{:g} s to {:g} s", period.from, period.to)
                                 : fmt::format("At {:g} s", period.from);
}

}  // namespace ballast::tools::report

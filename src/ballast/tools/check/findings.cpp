#include "ballast/tools/check/findings.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace ballast::tools::check {

const config::Waiver* waiver_of(Kind kind, const config::Rules& rules) {
  const auto inside_out = std::views::reverse(rules.waivers);
  const auto found = std::ranges::find(inside_out, name_of(kind), &config::Waiver::finding);
  return found == inside_out.end() ? nullptr : &*found;
}

void Findings::add(const Hop& hop, const Level& level, Finding finding) {
  finding.hop = &hop;
  finding.level = &level;
  finding.waiver = waiver_of(finding.kind, level.rules);
  if (told_.emplace(&hop, finding.line, finding.reason, finding.waiver != nullptr).second)
    found_.push_back(std::move(finding));
}

std::vector<Finding> Findings::sorted() && {
  std::ranges::stable_sort(found_, {},
                           [](const Finding& one) { return std::pair{one.hop->service, one.line}; });
  return std::move(found_);
}

}  // namespace ballast::tools::check

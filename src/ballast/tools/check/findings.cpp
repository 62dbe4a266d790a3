#include "ballast/tools/check/findings.hpp"

#include <algorithm>
#include <utility>

namespace ballast::tools::check {

const config::Waiver* waiver_of(Kind kind, const config::Rules& rules) {
  const auto found =
      std::find_if(rules.waivers.rbegin(), rules.waivers.rend(),
                   [&](const config::Waiver& waiver) { return waiver.finding == name_of(kind); });
  return found == rules.waivers.rend() ? nullptr : &*found;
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

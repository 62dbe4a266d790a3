#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ballast/tools/check/check.hpp"
#include "ballast/tools/check/proposal.hpp"

namespace ballast::cli {

struct Checked {
  const tools::check::System* system = nullptr;
  tools::check::Verdict verdict{};
  std::optional<Duration> target{};
  std::vector<tools::check::Proposal> proposals{};
};

[[nodiscard]] std::string check_report(const Checked& checked);
[[nodiscard]] std::string check_json(const Checked& checked);

}  // namespace ballast::cli

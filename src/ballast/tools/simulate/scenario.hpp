#pragma once

#include <cstdint>
#include <expected>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/config/load.hpp"
#include "ballast/tools/simulate/plan/plan.hpp"

namespace ballast::tools::simulate {

struct Scenario {
  std::string title{};
  std::string about{};
  std::uint32_t seed = 1;
  /// There is at least one. It has no name if the file has no `variants`.
  std::vector<Plan> variants{};
};

using Loaded = std::expected<Scenario, std::vector<config::Problem>>;

/// Reads a scenario and the files that it names, or gives their problems.
[[nodiscard]] Loaded load(const std::filesystem::path& path);

/// Like `load`, for text at hand. `name` stands for the file in problems, and paths start from its folder.
[[nodiscard]] Loaded parse(std::string_view text, std::string_view name);

}  // namespace ballast::tools::simulate

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ballast::cli {

struct SimulateOptions {
  std::string file{};
  /// Empty for all.
  std::vector<std::string> variants{};
  std::optional<std::uint32_t> seed{};
  std::optional<std::string> html{};
  bool json = false;
};

int simulate(const SimulateOptions& options);

}  // namespace ballast::cli

#pragma once

#include <optional>
#include <string>

namespace ballast::cli {

struct DrillOptions {
  std::string file{};
  std::optional<std::string> html{};
  std::optional<std::string> junit{};
  bool json = false;
};

int run_drill(const DrillOptions& options);

}  // namespace ballast::cli

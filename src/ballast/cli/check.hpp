#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ballast::cli {

struct CheckOptions {
  std::vector<std::string> files{};
  std::optional<std::string> target{};
  std::optional<std::string> picture{};
  bool dot = false;
  bool json = false;
};

int check(const CheckOptions& options);

}  // namespace ballast::cli

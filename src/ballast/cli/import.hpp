#pragma once

#include <string>
#include <vector>

namespace ballast::cli {

struct ImportOptions {
  std::string file{};
  std::vector<std::string> profiles{};
  bool json = false;
};

int import_resilience4j(const ImportOptions& options);

}  // namespace ballast::cli

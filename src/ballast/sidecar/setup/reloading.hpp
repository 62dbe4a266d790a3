#pragma once

#include <cstdint>
#include <expected>
#include <string>

#include "ballast/sidecar/setup/generation.hpp"

namespace ballast::sidecar {

struct ReloadCounts {
  std::uint64_t applied = 0;
  std::uint64_t refused = 0;
  /// Why the last one was refused. Empty if it was not.
  std::string problem{};
};

/// The file at `path`, if a process that runs `running` can go on with it. Otherwise a line for each problem.
[[nodiscard]] std::expected<config::File, std::string> reread(const std::string& path,
                                                              const Generation& running);

}  // namespace ballast::sidecar

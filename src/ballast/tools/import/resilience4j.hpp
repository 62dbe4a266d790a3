#pragma once

#include <expected>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/config/load.hpp"
#include "ballast/tools/import/notes.hpp"

namespace ballast::tools::importing {

struct Imported {
  /// A sidecar's file that lacks only its addresses.
  std::string yaml{};
  /// In the order of their lines.
  std::vector<Note> notes{};
};

/// Makes a dependency of each name that has an instance in some module. `name` stands for the file in
/// problems.
[[nodiscard]] std::expected<Imported, std::vector<config::Problem>> from_resilience4j(
    std::string_view text, std::string_view name, std::span<const std::string> profiles = {});

}  // namespace ballast::tools::importing

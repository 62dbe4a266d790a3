#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "ballast/config/reader.hpp"
#include "ballast/tools/graph/graph.hpp"
#include "ballast/tools/simulate/scenario/model.hpp"

// The sidecars' files that a scenario names or holds, and its changes to them.

namespace ballast::tools::simulate {

/// Each item is a file's path from `folder`, or a file's content. The problems of a file that is named go to
/// `elsewhere`, with its own name and lines.
[[nodiscard]] std::vector<Sidecar> read_sidecars(const config::Field& field,
                                                 const std::filesystem::path& folder,
                                                 std::vector<config::Problem>& elsewhere);

/// Reads the setting's sidecars as if its policies were written in them. Nothing if that reports a problem.
[[nodiscard]] std::optional<graph::Graph> join_sidecars(const Setting& setting, config::Report& report);

}  // namespace ballast::tools::simulate

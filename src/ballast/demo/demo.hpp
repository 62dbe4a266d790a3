#pragma once

#include <string>
#include <vector>

namespace ballast::demo {

struct Options {
  /// Prints the figures as one JSON document instead of the story and its table.
  bool json = false;

  /// The names of the scenes to play. Empty means all of them.
  std::vector<std::string> scenes{};

  /// How long each scene sends requests.
  double scene_seconds = 5;

  /// Keeps the order service running instead. With `json`, its addresses are printed as one line.
  bool serve = false;
  /// The order service starts with its load switched off.
  bool no_load = false;
  /// The order service takes any free ports, and not those that its files name.
  bool free_ports = false;
};

/// In the order in which they are played.
[[nodiscard]] std::vector<std::string> scene_names();

/// Breaks sample services, calls them with and without a sidecar, and prints what it measured. The sidecar
/// is the running executable, started again as `ballast run`. Returns the exit status: 2 for bad options.
[[nodiscard]] int run(const Options& options);

}  // namespace ballast::demo

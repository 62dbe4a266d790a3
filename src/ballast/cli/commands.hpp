#pragma once

#include <optional>
#include <string>

#include "ballast/config/model.hpp"

// Each command returns the program's exit status, or throws what ends it with `exit_failure`.

namespace ballast::cli {

inline constexpr int exit_fine = 0;
inline constexpr int exit_failure = 1;
/// Bad usage, or an invalid file.
inline constexpr int exit_misuse = 2;

int run(const std::string& path);

struct StatusOptions {
  /// With neither, the default admin address is asked.
  std::optional<std::string> admin{};
  std::optional<std::string> file{};
  bool json = false;
};

int status(const StatusOptions& options);

/// Loads a file, or prints all its problems on standard error.
[[nodiscard]] std::optional<config::File> load_or_complain(const std::string& path);

}  // namespace ballast::cli

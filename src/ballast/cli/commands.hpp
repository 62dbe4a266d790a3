#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/config/load.hpp"

// Each command returns the program's exit status, or throws what ends it with `exit_failure`.

namespace ballast::cli {

inline constexpr int exit_fine = 0;
inline constexpr int exit_failure = 1;
/// Bad usage, or an invalid file.
inline constexpr int exit_misuse = 2;

int run(const std::string& path);

int print_schema();

/// Which sidecar to ask, and how to print its answer.
struct AdminOptions {
  /// With neither, the default admin address is asked.
  std::optional<std::string> admin{};
  std::optional<std::string> file{};
  bool json = false;
};

/// A `file` that does not exist may be an admin address instead.
int status(AdminOptions options);

struct SwitchOptions {
  /// The dependency, the stage and the position; or none, to list the overrides.
  std::vector<std::string> words{};
  std::optional<std::string> route{};
  std::optional<std::string> span{};
  AdminOptions sidecar{};
};

int set_switch(const SwitchOptions& options);

/// Writes to standard output, or throws.
void print(std::string_view text);

/// Prints a message on standard error, after the program's name.
void complain(std::string_view message);

/// Prints them on standard error, and returns `exit_misuse`.
int refuse_files(const std::vector<config::Problem>& problems);

/// Loads a file, or prints all its problems on standard error.
[[nodiscard]] std::optional<config::File> load_or_complain(const std::string& path);

}  // namespace ballast::cli

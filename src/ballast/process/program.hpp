#pragma once

#include <csignal>
#include <string>
#include <vector>

namespace ballast::process {

// The statuses that a shell gives.
inline constexpr int exit_cannot_run = 126;
inline constexpr int exit_not_found = 127;
inline constexpr int exit_by_signal = 128;

/// What to run. No shell reads it.
struct Program {
  /// The first is looked for in the PATH that the program gets.
  std::vector<std::string> words{};
  /// Each is NAME=VALUE, and is added to the environment.
  std::vector<std::string> variables{};
  /// If not empty, where it runs.
  std::string directory{};
  sigset_t blocked_signals{};
};

/// How a program ended. At most one of the numbers is not zero.
struct Ending {
  int status = 0;
  int signal = 0;
  /// An `errno`, if it never ran.
  int error = 0;
  /// The `error` is about its directory.
  bool is_of_directory = false;
  /// Something that it started outlived it.
  bool left_descendants = false;

  [[nodiscard]] bool is_clean() const { return status == 0 && signal == 0 && error == 0; }
  [[nodiscard]] int shell_status() const;
  /// Such as "exited with status 3".
  [[nodiscard]] std::string description() const;
};

/// As `exec` takes them. They point into `texts`.
[[nodiscard]] std::vector<char*> as_arguments(std::vector<std::string>& texts);

}  // namespace ballast::process

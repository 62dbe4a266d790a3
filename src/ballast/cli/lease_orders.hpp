#pragma once

#include <cstdint>
#include <variant>

#include "ballast/cli/commands.hpp"
#include "ballast/core/time.hpp"

// What `ballast lease run` and its warden tell each other. Each is one packet on a socket.

namespace ballast::cli {

/// Starts the command, or moves the time at which it is stopped.
struct Allowance {
  std::int64_t token = 0;
  /// Then comes SIGTERM, and after the `grace` SIGKILL.
  Instant until{};
  Duration grace{};
};

struct CaughtSignal {
  int number = 0;
  /// Then the whole process group got it.
  bool from_keyboard = false;
};

/// The lease was not acquired.
struct Dismissal {};

using WardenOrder = std::variant<Dismissal, Allowance, CaughtSignal>;

/// Given once the command and all its descendants have ended.
struct Verdict {
  enum class Kind : std::uint8_t {
    ended,      ///< By itself or by a signal, which may have come before it started.
    cut_short,  ///< Its allowance ran out.
    dismissed,
    warden_died,
  };

  Kind kind = Kind::ended;
  /// As a shell would report it.
  int status = exit_failure;
};

}  // namespace ballast::cli

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <sys/resource.h>
#include <sys/types.h>

#include "ballast/core/time.hpp"
#include "ballast/process/program.hpp"

// What a `Process` and its warden tell each other. Each order and each report is one packet on a socket.

namespace ballast::process {

/// What the warden is started as. Killing each `ballast` by name spares it.
inline constexpr std::string_view warden_name = "child-warden";
inline constexpr int warden_socket = 3;
/// A file that holds the `Charge`, whose variables may be secret and so stay off the command line.
inline constexpr int warden_charge = 4;

/// A program, and how it is kept.
struct Charge {
  struct Terms {
    int stop_signal = SIGTERM;
    /// From the order to stop, or from the command's own end, until SIGKILL for all that is left.
    Duration grace{};
    /// Zero leaves the limit on open files as it is.
    rlim_t most_descriptors = 0;
    bool discards_output = false;
  };

  Program program{};
  Terms terms{};
};

[[nodiscard]] std::string encoded(const Charge& charge);
[[nodiscard]] std::optional<Charge> decoded(std::string_view bytes);

/// A socket that closes is an order to stop.
struct Order {
  enum class Kind : std::uint8_t { signal, stop, kill };

  Kind kind = Kind::stop;
  int signal = 0;
};

struct Report {
  enum class Kind : std::uint8_t {
    launched,
    ended,  ///< The command has, though what it started may not.
  };

  Kind kind = Kind::launched;
  pid_t command = 0;
  Ending ending{};
};

}  // namespace ballast::process

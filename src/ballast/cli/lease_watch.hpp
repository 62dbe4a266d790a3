#pragma once

#include "ballast/process/program.hpp"

// What happens inside the warden's process.

namespace ballast::cli {

/// Obeys each `WardenOrder` on the socket, and then answers with a `Verdict` and exits.
[[noreturn]] void be_the_warden(const process::Program& program, int socket) noexcept;

}  // namespace ballast::cli

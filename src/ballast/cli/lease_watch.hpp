#pragma once

#include <csignal>
#include <string>
#include <vector>

#include "ballast/core/time.hpp"

// What happens inside the warden's process.

namespace ballast::cli {

/// SIGKILL is sent again this often, for processes that were started meanwhile.
inline constexpr Duration between_kills = std::chrono::milliseconds{10};

struct Program {
  std::vector<std::string> words;
  sigset_t blocked_signals{};
};

/// Obeys each `WardenOrder` on the socket, and then answers with a `Verdict` and exits.
[[noreturn]] void be_the_warden(const Program& program, int socket) noexcept;

}  // namespace ballast::cli

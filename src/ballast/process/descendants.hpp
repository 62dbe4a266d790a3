#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <sys/types.h>

#include "ballast/core/time.hpp"

// The processes below this one, whatever their groups and sessions. To keep those whose parents die, it must
// be a subreaper.

namespace ballast::process {

/// SIGKILL is sent again this often, for processes that were started meanwhile.
inline constexpr Duration between_kills = std::chrono::milliseconds{10};

/// Throws `std::runtime_error` unless /proc is that of this process's PID namespace.
void require_proc();

/// Parents come first. Whatever is `spared` is left out, with all below it.
[[nodiscard]] std::vector<pid_t> descendants(std::span<const pid_t> spared = {});

/// Returns how many it found. It can miss one that is just being started.
std::size_t signal_descendants(int signal, std::span<const pid_t> spared = {});

}  // namespace ballast::process

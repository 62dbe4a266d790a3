#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <sys/types.h>

// The processes below this one, whatever their groups and sessions. To keep those whose parents die, it must
// be a subreaper.

namespace ballast::cli {

/// Parents come first. Whatever is `spared` is left out, with all below it.
[[nodiscard]] std::vector<pid_t> descendants(std::span<const pid_t> spared = {});

/// Returns how many it found. It can miss one that is just being started.
std::size_t signal_descendants(int signal, std::span<const pid_t> spared = {});

}  // namespace ballast::cli

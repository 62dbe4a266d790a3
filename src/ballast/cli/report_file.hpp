#pragma once

#include <string>
#include <string_view>

// The files that a command writes beside its output.

namespace ballast::cli {

/// To be asked before a run, which may be long. It leaves an earlier report as it is, and complains if the
/// answer is no.
[[nodiscard]] bool can_write_report(std::string_view option, const std::string& path);

/// Throws if it cannot.
void write_report(const std::string& path, std::string_view content);

}  // namespace ballast::cli

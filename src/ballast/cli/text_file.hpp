#pragma once

#include <cstddef>
#include <expected>
#include <string>

namespace ballast::cli {

/// All of a file, or of standard input for "-". UTF-16 with its byte-order mark, which PowerShell writes,
/// becomes UTF-8. An error reads on from the file's name.
[[nodiscard]] std::expected<std::string, std::string> read_text(const std::string& path,
                                                                std::size_t most_bytes);

}  // namespace ballast::cli

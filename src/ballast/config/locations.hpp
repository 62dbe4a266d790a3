#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "ballast/config/text.hpp"

// Where things are kept: files and stores.

namespace ballast::config {

/// A path as it is typed, which no shell has expanded.
[[nodiscard]] Parsed<std::string> parse_file_path(std::string_view text);

/// `path`, made absolute from `folder`. An empty folder is the working directory.
[[nodiscard]] std::string resolved(std::string_view path, const std::filesystem::path& folder);

/// What a store is wanted for. etcd serves only leases.
enum class StoreUse : std::uint8_t { anything, leases };

/// Reads `sqlite:PATH` or `postgres://…`, and for leases also `etcd://…` or, with TLS, `etcds://…`.
/// In the result the scheme is in lower case, and a path is `resolved`. The error never repeats the text,
/// which may hold a password.
[[nodiscard]] Parsed<std::string> parse_store(std::string_view text, StoreUse use = StoreUse::anything,
                                              const std::filesystem::path& folder = {},
                                              bool from_environment = false);

}  // namespace ballast::config

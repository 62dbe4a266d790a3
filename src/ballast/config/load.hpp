#pragma once

#include <cstdint>
#include <expected>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/config/model.hpp"

namespace ballast::config {

struct Problem {
  std::string file{};
  /// Counted from 1. A problem with the text as a whole is on line 1, and an unreadable file has none.
  std::optional<int> line{};
  std::string message{};

  bool operator==(const Problem&) const = default;
};

/// "FILE:LINE: what is wrong and how to mend it"
[[nodiscard]] std::string to_string(const Problem& problem);

/// The library opens no socket, so for it `service`, `listen` and `endpoints` are optional.
enum class Purpose : std::uint8_t { sidecar, library };

/// Reads a configuration file, or gives all its problems in the order of their lines.
[[nodiscard]] std::expected<File, std::vector<Problem>> load(const std::filesystem::path& path,
                                                             Purpose purpose = Purpose::sidecar);

/// Like `load`, for text at hand. `name` stands for the file in problems, and paths start from its folder.
[[nodiscard]] std::expected<File, std::vector<Problem>> parse(std::string_view text, std::string_view name,
                                                              Purpose purpose = Purpose::sidecar);

/// The bytes of a YAML file. One that is too large is cut short, just past the limit.
[[nodiscard]] std::expected<std::string, Problem> read_text(const std::filesystem::path& path);

/// Reads "host:port", "[v6]:port" or "http://host[:port]". The error says how to mend the text.
[[nodiscard]] std::expected<Address, std::string> parse_address(std::string_view text);

}  // namespace ballast::config

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ballast/cli/store_choice.hpp"

// `ballast keys`

namespace ballast::cli {

struct KeysOptions {
  enum class Listing : std::uint8_t { unknown, running, all, archived };

  /// What an operator found out about a request: that it did not run, or its reply.
  struct Settlement {
    bool free = false;
    std::optional<std::string> status{};
    /// Each is "Name: value".
    std::vector<std::string> headers{};
    std::string body{};
    std::optional<std::string> body_file{};
  };

  StoreOptions store{};
  /// Without it, a sidecar's file means its own service and that service's dependencies.
  std::optional<std::string> service{};
  std::optional<std::string> scope{};
  bool json = false;

  Listing listing = Listing::unknown;
  std::size_t limit = 100;

  /// A key, or its id.
  std::string key{};
  Settlement settlement{};
};

int list_keys(const KeysOptions& options);
int show_key(const KeysOptions& options);
int settle_key(const KeysOptions& options);

}  // namespace ballast::cli

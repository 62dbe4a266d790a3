#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "ballast/config/locations.hpp"
#include "ballast/config/model.hpp"
#include "ballast/sql/connection.hpp"

// How a command finds its store. It goes there itself, so no sidecar has to be running.

namespace ballast::cli {

/// One of the two must be given.
struct StoreOptions {
  std::optional<std::string> file{};
  std::optional<std::string> store{};
};

/// What a SQLite file that does not exist means. To a command that only inspects, it is a mistyped name, and
/// a new file would answer that there is nothing to see.
enum class IfAbsent : std::uint8_t { refuse, create };

struct StoreChoice {
  std::string location;
  /// The sidecar's file, if that named the store.
  std::optional<config::File> file{};
};

/// Nothing if the options are wrong, which it has then said on standard error.
[[nodiscard]] std::optional<StoreChoice> choose_store(const StoreOptions& options,
                                                      IfAbsent if_absent = IfAbsent::refuse,
                                                      config::StoreUse use = config::StoreUse::anything);

/// A connection to a SQL store that Ballast already uses. Throws, naming the store, if there is none.
[[nodiscard]] std::unique_ptr<sql::Connection> connect(const StoreChoice& choice);

}  // namespace ballast::cli

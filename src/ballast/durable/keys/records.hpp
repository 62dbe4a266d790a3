#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/durable/keys/key.hpp"
#include "ballast/sql/connection.hpp"

// Keys as an operator sees them. Only `settle_key` needs `connection` to have a transaction open.

namespace ballast::durable {

enum class KeyState : std::uint8_t { running, unknown, done, archived };

inline constexpr auto key_state_names =
    std::to_array<std::string_view>({"running", "unknown", "done", "archived"});

/// Times are in milliseconds since 1970, by the store's clock.
struct KeyRecord {
  Digest id{};
  KeyName name{};
  std::string summary{};
  KeyState state = KeyState::running;
  /// Names the latest run.
  std::int64_t run = 0;
  std::int64_t reruns = 0;
  std::int64_t created = 0;
  /// Zero until it is done.
  std::int64_t expires = 0;
  /// Of a reply in HTTP, and otherwise zero.
  unsigned status = 0;
};

/// What has no value matches any key, except that the archive is searched only when it is asked for.
struct KeyFilter {
  std::optional<KeyState> state{};
  std::optional<std::string> service{};
  /// Whether the keys that the service's sidecar keeps for its dependencies match too.
  bool with_dependencies = false;
  std::optional<std::string> scope{};
  std::optional<std::string> key{};
  std::optional<Digest> id{};
};

/// The newest first. Only `id`, and the states `running` and `unknown`, are found by an index.
[[nodiscard]] std::vector<KeyRecord> list_keys(sql::Connection& connection, const KeyFilter& filter,
                                               std::size_t limit);

/// Those of the service and of its dependencies.
[[nodiscard]] std::int64_t count_unknown_keys(sql::Connection& connection, std::string_view service);

/// Nothing unless the key is done.
[[nodiscard]] std::optional<Message> kept_reply(sql::Connection& connection, const KeyRecord& record);

/// Records the reply that repeats will get, or without one frees the key. Returns false, and changes nothing,
/// unless the outcome of the run that `record` names is still unknown.
[[nodiscard]] bool settle_key(sql::Connection& connection, const KeyRecord& record,
                              const std::optional<Message>& reply);

}  // namespace ballast::durable

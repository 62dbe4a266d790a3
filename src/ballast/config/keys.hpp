#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

// The keys of a configuration file, for whatever describes them: messages, references and schemas.

namespace ballast::config {

/// The mapping that a key belongs to. `defaults`, `inbound`, dependencies and routes all take policy keys.
enum class Place : std::uint8_t {
  elsewhere,  ///< In another kind of file, such as a scenario.
  file,
  dependency,
  gateway,
  gateway_route,
  supervisor,
  child,
  child_probe,
  route,
  policy,
  fallback,
  static_reply,
  queue,
  endpoint,
  health_check,
  tenant
};

/// What a key's value looks like.
struct Shape {
  std::string_view name{};                ///< Such as "duration".
  std::vector<std::string_view> words{};  ///< The words that it takes, besides or instead of that.
};

struct Key {
  Place place;
  std::string_view name;  ///< With its stage, as in "retry.attempts".
  Shape shape;
  std::string_view description;
};

[[nodiscard]] const std::vector<Key>& declared_keys();

}  // namespace ballast::config

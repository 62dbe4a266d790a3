#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "ballast/config/text.hpp"
#include "ballast/core/time.hpp"

// What an operator may ask of a running sidecar, and the words for it.

namespace ballast::sidecar::admin {

enum class Stage : std::uint8_t { breaker, fallback };

inline constexpr auto stage_names = std::to_array<std::string_view>({"breaker", "fallback"});

/// An engaged stage takes calls away from the dependency: a breaker is open, or a fallback on.
enum class Position : std::uint8_t { lifted, engaged, disengaged };

/// By `Stage`, and then by `Position`.
inline constexpr std::array position_names{std::to_array<std::string_view>({"lift", "open", "closed"}),
                                           std::to_array<std::string_view>({"lift", "on", "off"})};

struct Setting {
  Stage stage = Stage::breaker;
  Position position = Position::lifted;

  [[nodiscard]] std::string_view stage_name() const { return stage_names.at(std::to_underlying(stage)); }
  [[nodiscard]] std::string_view position_name() const {
    return position_names.at(std::to_underlying(stage)).at(std::to_underlying(position));
  }
};

/// Short, so that an override that was forgotten does not outlive its incident.
inline constexpr std::string_view usual_span = "15m";
inline constexpr std::string_view endless_span = "forever";

struct Order {
  /// Guards against a sidecar of another service at the same address.
  std::optional<std::string> service{};
  std::string dependency{};
  /// A route's name. Without a value, all of them.
  std::optional<std::string> route{};
  Setting setting{};
  Duration span{};
};

/// Reads an order from its JSON.
[[nodiscard]] config::Parsed<Order> read_order(std::string_view body);

/// Such as "1h30m" or "250ms". From a second up, it is rounded up to whole seconds.
[[nodiscard]] std::string spelled(Duration span);

}  // namespace ballast::sidecar::admin

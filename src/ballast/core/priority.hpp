#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

namespace ballast {

/// Under overload, lower priorities are refused first.
enum class Priority : std::uint8_t { sheddable, normal, critical };

inline constexpr auto priority_names = std::to_array<std::string_view>({"sheddable", "normal", "critical"});

[[nodiscard]] constexpr std::string_view name_of(Priority priority) {
  return priority_names.at(std::to_underlying(priority));
}

/// The part of a limit's room that a call may use. Sheddable calls leave the last quarter to the others.
template <class Room>
[[nodiscard]] constexpr Room room_for(Priority priority, Room whole) {
  return priority == Priority::sheddable ? whole - (whole / 4) : whole;
}

}  // namespace ballast

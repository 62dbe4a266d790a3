#include "ballast/context/tie.hpp"

#include <array>

#include "ballast/core/text.hpp"

namespace ballast::context {

std::optional<TieValue> TieValue::read(std::string_view value) {
  const auto id = whole_number(pop_member(value, ';'), 16);
  const std::string_view role = pop_member(value, ';');
  if (!id || (role != "0" && role != "1")) return std::nullopt;
  return TieValue{.id = *id, .follower = role == "1", .twin = pop_member(value, ';')};
}

std::string TieValue::text() const {
  std::array<char, 16> digits{};
  std::string value{digits.data(), std::to_chars(digits.begin(), digits.end(), id, 16).ptr};
  return value.append(follower ? ";1;" : ";0;").append(twin);
}

}  // namespace ballast::context

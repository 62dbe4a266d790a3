#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/config/kinds.hpp"
#include "ballast/tools/simulate/scenario/model.hpp"

// The kinds of value that several parts of a scenario take.

namespace ballast::tools::simulate {

using config::Field;
using config::Kind;
using config::Parsed;
using config::shown;
using config::Table;

inline constexpr config::Place in_a_scenario = config::Place::elsewhere;

[[nodiscard]] Kind<std::string> name_kind();
[[nodiscard]] Kind<double> share_kind();
[[nodiscard]] Kind<double> rate_kind();
[[nodiscard]] Kind<std::uint32_t> count_from(std::uint32_t least, std::uint32_t most);
[[nodiscard]] Kind<Latency> latency_kind();
[[nodiscard]] Kind<Stall> stall_kind();
/// "METHOD /path", of which either may be left out.
[[nodiscard]] Kind<config::Match> request_kind();

/// Reads a mapping onto `owner`, and reports each of the `required` keys that it lacks.
template <class Owner>
bool read_mapping(const Table<Owner>& table, const Field& field, Owner& owner,
                  std::initializer_list<std::string_view> required = {}) {
  config::Lines lines;
  if (!table.read(field, owner, lines)) return false;
  for (const std::string_view key : required) {
    if (!lines.contains(key)) field.refuse("lacks " + shown(key) + "; add it");
  }
  return true;
}

/// The member of `list` that has this name, which is added if there is none.
template <class Named>
Named& find_or_add(std::vector<Named>& list, const std::string& name, int line) {
  const auto found = std::ranges::find(list, name, &Named::name);
  return found != list.end() ? *found : list.emplace_back(Named{.name = name, .line = line});
}

/// The entries of a mapping whose keys are names of the user's choice. None if there are more than `most`.
[[nodiscard]] std::vector<Field> named_entries(const Field& field, std::size_t most);

/// The items of a list. None if there are more than `most`, or if there is no value.
[[nodiscard]] std::vector<Field> listed_items(const Field& field, std::size_t most);

}  // namespace ballast::tools::simulate

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/config/report.hpp"

// YAML as a tree with line numbers, in which aliases and merge keys are already resolved.

namespace ballast::config {

inline constexpr std::size_t mebibyte = std::size_t{1024} * 1024;
inline constexpr std::size_t largest_file = 2 * mebibyte;

struct Value;
using ValuePtr = std::shared_ptr<const Value>;

struct Entry {
  std::string key;
  int line;
  ValuePtr value;
};

struct Value {
  enum class Form : std::uint8_t { nothing, scalar, list, mapping };

  Form form = Form::nothing;
  int line = 1;
  std::string text{};
  /// If its text has a password, that came from the environment.
  bool hides_password = false;
  std::vector<ValuePtr> items{};
  std::vector<Entry> entries{};
  /// Roughly the bytes that it would take with its aliases written out.
  std::size_t weight = 0;
};

/// The one document in `text`, or null, with the cause in `report`, if it cannot be read at all. `needs` is
/// what an empty one lacks.
[[nodiscard]] ValuePtr read_document(std::string_view text, Report& report,
                                     std::string_view needs = "`service` and `dependencies`");

/// The documents of another program's file, in which `${NAME}` is only text.
[[nodiscard]] std::vector<ValuePtr> read_foreign_documents(std::string_view text, Report& report);

}  // namespace ballast::config

#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/config/document.hpp"
#include "ballast/config/keys.hpp"
#include "ballast/config/text.hpp"

// Matches the mappings of a document with declared keys.

namespace ballast::config {

/// In `Lines`, marks a key that already has a problem, so that its consequences are not reported too.
inline constexpr int unreadable = 0;

/// The line of `key`; if it was left at its default, that of its stage or of its owner.
[[nodiscard]] int line_of(std::string_view key, const Lines& lines);

/// A value in the document, with what is needed to complain about it.
struct Field {
  const Value* node;
  std::string key;
  int line;
  Report* report;

  [[nodiscard]] Field child(const Entry& entry, std::string_view prefix = "") const;
  [[nodiscard]] std::optional<Field> find(std::string_view name) const;
  /// The items of a list. Any other value is a list of one.
  [[nodiscard]] std::vector<Field> items() const;
  /// Whether it is `off` or `false`.
  [[nodiscard]] bool is_off() const;

  /// Whether it is a mapping, perhaps one with nothing in it. Reports it if not.
  [[nodiscard]] bool expect_mapping() const;
  /// Whether it is a single value. Reports it if not.
  [[nodiscard]] bool expect_scalar() const;
  /// Reports the key and `predicate`, as one sentence.
  void refuse(std::string_view predicate) const;

  /// Whether `parsed`, which came from `text`, is a value. Reports it if not.
  template <class T>
  [[nodiscard]] bool accept(const Parsed<T>& parsed, std::string_view text) const {
    if (!parsed) refuse("cannot be " + shown(text) + ": " + parsed.error());
    return parsed.has_value();
  }
};

/// Stores a field as the key with this index, and says whether it could.
using Store = std::function<bool(std::size_t, const Field&)>;

/// Stores each entry of `mapping` and of its stages, notes its line, and reports those not among `keys`.
void read_keys(const Field& mapping, std::span<const Key> keys, const Store& store, Lines& lines);

}  // namespace ballast::config

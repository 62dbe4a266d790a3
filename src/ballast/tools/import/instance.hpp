#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/tools/import/modules.hpp"

namespace ballast::tools::importing {

/// One instance of a module, over the configs that it builds on. Reading a key marks it as used, and a value
/// that cannot be read is a problem.
class Instance {
 public:
  /// The names that one setting has had, the current one first.
  using Keys = std::initializer_list<std::string_view>;

  /// Nothing if the module has no instance of this name.
  [[nodiscard]] static std::optional<Instance> of(Module& module, std::string_view name, Notes& notes);

  [[nodiscard]] int line() const { return blocks_.front()->line; }
  /// That of the instance, if nothing sets the key.
  [[nodiscard]] int line_of(Keys keys) const;

  [[nodiscard]] const Setting* find(Keys keys) const;
  [[nodiscard]] std::optional<Duration> duration(Keys keys) const;
  [[nodiscard]] std::optional<double> number(Keys keys, double least, double most) const;
  /// A count above `most` is lowered to it, with a note.
  [[nodiscard]] std::optional<std::uint32_t> count(Keys keys, std::uint32_t least,
                                                   std::uint32_t most = 1'000'000'000) const;
  [[nodiscard]] bool flag(Keys keys) const;
  /// The index among `words` of a Java enum's constant.
  [[nodiscard]] std::optional<std::size_t> choice(Keys keys, Keys words) const;

  /// Without the blocks before the first that sets the key. Nothing if none does.
  [[nodiscard]] std::optional<Instance> from_where_set(Keys keys) const;
  /// Without what it inherits.
  [[nodiscard]] Instance own() const { return {{blocks_.front()}, *notes_}; }

  /// Leaves it out with one note, in place of one for each of its settings.
  void drop(std::string message) const;

  [[nodiscard]] Notes& notes() const { return *notes_; }

 private:
  Instance(std::vector<Block*> blocks, Notes& notes) : blocks_{std::move(blocks)}, notes_{&notes} {}

  template <class Parse>
  auto read(Keys keys, const Parse& parse) const;

  std::vector<Block*> blocks_;  // the instance's own first
  Notes* notes_;
};

}  // namespace ballast::tools::importing

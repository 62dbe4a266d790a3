#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "ballast/config/reader.hpp"

// The means to declare a key in one line: its name, its kind of value, where it is stored, and what it does.

namespace ballast::config {

/// Reads a field into a `T`, or reports why it cannot and returns false.
template <class T>
using Read = std::function<bool(const Field&, T&)>;

template <class T>
struct Kind {
  Shape shape;
  Read<T> read;
};

template <class Owner>
struct Option {
  template <class T, class Member>
  Option(std::string_view key, const Kind<T>& kind, Member Owner::* member, std::string_view text)
      : Option{key, Kind<Owner>{kind.shape, into(member, kind.read)}, text} {}

  /// For a kind that decides itself what to store.
  Option(std::string_view key, Kind<Owner> own_kind, std::string_view text)
      : name{key}, how{std::move(own_kind)}, description{text} {}

  std::string_view name;
  Kind<Owner> how;
  std::string_view description;

 private:
  template <class T, class Member>
  static Read<Owner> into(Member Owner::* member, const Read<T>& read) {
    return [=](const Field& field, Owner& owner) {
      T value{};
      if (!read(field, value)) return false;
      owner.*member = std::move(value);
      return true;
    };
  }
};

/// The keys of one kind of mapping.
template <class Owner>
class Table {
 public:
  Table(Place place, std::initializer_list<Option<Owner>> options) {
    for (const auto& [name, how, description] : options) {
      keys_.push_back({.place = place, .name = name, .shape = how.shape, .description = description});
      reads_.push_back(how.read);
    }
  }

  /// Adds the keys of a member's table to the same mapping.
  template <class Part>
  [[nodiscard]] Table with(Part Owner::* member, const Table<Part>& part) && {
    for (std::size_t i = 0; i < part.keys_.size(); ++i) {
      keys_.push_back(part.keys_[i]);
      reads_.emplace_back([member, read = part.reads_[i]](const Field& field, Owner& owner) {
        return read(field, owner.*member);
      });
    }
    return std::move(*this);
  }

  [[nodiscard]] Table plus(const Table& more) && {
    keys_.insert(keys_.end(), more.keys_.begin(), more.keys_.end());
    reads_.insert(reads_.end(), more.reads_.begin(), more.reads_.end());
    return std::move(*this);
  }

  [[nodiscard]] const std::vector<Key>& keys() const { return keys_; }

  /// Changes only what `mapping` sets, which is how `owner` and `lines` inherit. False if it is no mapping.
  bool read(const Field& mapping, Owner& owner, Lines& lines) const {
    if (!mapping.expect_mapping()) return false;
    read_keys(
        mapping, keys_, [&](std::size_t index, const Field& field) { return reads_[index](field, owner); },
        lines);
    return true;
  }

 private:
  template <class>
  friend class Table;

  std::vector<Key> keys_;
  std::vector<Read<Owner>> reads_;
};

}  // namespace ballast::config

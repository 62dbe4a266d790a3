#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "ballast/config/quantities.hpp"
#include "ballast/config/table.hpp"

// Ways to make a kind of value from a parser, or from another kind.

namespace ballast::config {

/// A single value, which `parse` turns into a `Parsed<T>`.
template <class Parse, class T = typename std::invoke_result_t<Parse, std::string_view>::value_type>
Kind<T> scalar(std::string_view name, const Parse& parse) {
  return {{.name = name},
          [parse = std::function<Parsed<T>(std::string_view)>{parse}](const Field& field, T& value) {
            if (!field.expect_scalar()) return false;
            auto parsed = parse(trimmed(field.node->text));
            if (!field.accept(parsed, field.node->text)) return false;
            value = std::move(*parsed);
            return true;
          }};
}

/// A value with a reader of its own.
template <class T>
Kind<T> compound(std::string_view name, bool (*read)(const Field&, T&)) {
  return {.shape = {.name = name}, .read = read};
}

/// A mapping of further keys, or a switch.
template <class T>
Kind<T> stage(bool (*read)(const Field&, T&)) {
  return {.shape = {.name = "stage", .words = {"on", "off"}}, .read = read};
}

template <class T>
Kind<T> one_of(const std::vector<std::pair<std::string_view, T>>& choices) {
  std::vector<std::string_view> words(choices.size());
  std::ranges::transform(choices, words.begin(), [](const auto& choice) { return choice.first; });
  auto kind = scalar("word", [=](std::string_view text) -> Parsed<T> {
    for (const auto& [word, value] : choices) {
      if (word == text) return value;
    }
    return std::unexpected{suggestion(text, words)};
  });
  kind.shape.words = words;
  return kind;
}

/// `kind`, or `off` for the given value.
template <class T, class Stored>
Kind<Stored> or_off(Kind<T> kind, const Stored& when_off) {
  kind.shape.words.emplace_back("off");
  return {kind.shape, [when_off, read = kind.read](const Field& field, Stored& stored) {
            stored = when_off;
            if (field.is_off()) return true;
            T value{};
            if (!read(field, value)) return false;
            stored = std::move(value);
            return true;
          }};
}

/// `kind` or `adaptive`, stored in `member`.
template <class T, class Owner>
Kind<Owner> or_adaptive(Kind<T> kind, OrAdaptive<T> Owner::* member) {
  kind.shape.words.emplace_back("adaptive");
  return {kind.shape, [member, read = kind.read](const Field& field, Owner& owner) {
            const std::string word = lower_case(trimmed(field.node->text));
            if (word == "adaptive") {
              owner.*member = adaptive;
              return true;
            }
            if (word == "auto" || field.find("adaptive")) {
              const std::string leaf = field.key.substr(field.key.find('.') + 1);
              field.refuse("is learnt only if you write " + shown(leaf + ": adaptive"));
              return false;
            }
            T value{};
            if (!read(field, value)) return false;
            owner.*member = value;
            return true;
          }};
}

/// `kind`, within a range that the core does not know of.
template <class T, class Holds>
Kind<T> only_if(const Kind<T>& kind, Holds holds, std::string_view otherwise) {
  return {kind.shape, [=, read = kind.read](const Field& field, T& value) {
            if (!read(field, value)) return false;
            if (!holds(value)) field.refuse(otherwise);
            return true;
          }};
}

template <class T>
Kind<std::vector<T>> list_of(std::string_view name, const Kind<T>& kind) {
  return {{.name = name}, [read = kind.read](const Field& field, std::vector<T>& values) {
            const auto items = field.items();
            for (const Field& item : items) {
              if (T value{}; read(item, value)) values.push_back(std::move(value));
            }
            return values.size() == items.size();
          }};
}

/// A value that depends on its siblings or on the file's place, and which the loader therefore reads itself.
template <class Owner>
Kind<Owner> inheriting(std::string_view name) {
  return {{.name = name}, [](const Field& /*field*/, Owner& /*owner*/) { return true; }};
}

inline auto count() { return scalar("count", parse_count); }
inline auto duration() { return scalar("duration", parse_duration); }
inline auto on_or_off() { return scalar("switch", parse_switch); }

inline auto positive_duration() {
  return only_if(
      duration(), [](Duration span) { return span > Duration::zero(); }, "must be longer than zero");
}

}  // namespace ballast::config

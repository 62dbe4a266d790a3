#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "ballast/library/error.hpp"

namespace ballast {

/// How a value or an error is stored. Specialise it for your own types, with `static std::string encode(const
/// T&)` and `static T decode(std::string_view)`, which throws if it cannot.
template <class T>
struct Codec;

template <class T>
concept Storable = requires(const T& value, std::string_view bytes) {
  { Codec<T>::encode(value) } -> std::convertible_to<std::string>;
  { Codec<T>::decode(bytes) } -> std::same_as<T>;
};

template <>
struct Codec<std::string> {
  static std::string encode(const std::string& text) { return text; }
  static std::string decode(std::string_view bytes) { return std::string{bytes}; }
};

/// In decimal, so that an operator can read it, and write it to settle a key.
template <class T>
  requires std::is_arithmetic_v<T>
struct Codec<T> {
  static std::string encode(T number) {
    std::array<char, 64> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), Number{number}).ptr};
  }
  static T decode(std::string_view digits) {
    Number number{};
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    if (error != std::errc{} || end != digits.end()) throw std::invalid_argument{"it is not such a number"};
    return static_cast<T>(number);
  }

 private:
  using Number = std::conditional_t<std::is_same_v<T, bool>, int, T>;
};

template <class T>
  requires std::is_enum_v<T>
struct Codec<T> {
  static std::string encode(T value) { return Number::encode(std::to_underlying(value)); }
  static T decode(std::string_view digits) { return T{Number::decode(digits)}; }

 private:
  using Number = Codec<std::underlying_type_t<T>>;
};

/// Its cause comes back as a `std::string` of its words.
template <>
struct Codec<Error> {
  static std::string encode(const Error& error);
  static Error decode(std::string_view bytes);
};

}  // namespace ballast

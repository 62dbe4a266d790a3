#pragma once

#include <cstddef>
#include <expected>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Checking what users wrote, and showing it back to them.

namespace ballast::config {

/// A value, or why the text is not one and how to mend it.
template <class T>
using Parsed = std::expected<T, std::string>;

inline constexpr std::string_view digits = "0123456789";

[[nodiscard]] std::string_view trimmed(std::string_view text);
[[nodiscard]] std::string lower_case(std::string_view text);
[[nodiscard]] std::string upper_case(std::string_view text);

/// Whether `text` has at least one character, and only ASCII letters, digits and those of `others`.
[[nodiscard]] bool is_word(std::string_view text, std::string_view others);

/// `prefix` and two hexadecimal digits.
[[nodiscard]] std::string escaped(std::string_view prefix, char byte);

/// Where a password begins in `text`, if it has one as a URL's user does, or as an option.
[[nodiscard]] std::optional<std::size_t> password_start(std::string_view text);

/// `text` with whatever would not show on one line escaped, and cut short after about `longest` bytes.
[[nodiscard]] std::string visible(std::string_view text, std::size_t longest = std::string::npos);

/// The same in backticks, for a message: cut short if it is long, or at a password.
[[nodiscard]] std::string shown(std::string_view text);

/// The word that `text` is most likely a misspelling of.
[[nodiscard]] std::optional<std::string_view> closest(std::string_view text,
                                                      std::span<const std::string_view> words);

/// "did you mean `x`?" if one of `words` is close to `text`, and otherwise "use one of x, y, z".
[[nodiscard]] std::string suggestion(std::string_view text, std::span<const std::string_view> words);

/// Any UTF-8.
[[nodiscard]] Parsed<std::string> parse_text(std::string_view text);

/// UTF-8 without control characters. It may be empty.
[[nodiscard]] Parsed<std::string> parse_line(std::string_view text);

/// A line that is not blank.
[[nodiscard]] Parsed<std::string> parse_name(std::string_view text);

}  // namespace ballast::config

#include "ballast/tools/detect/layout.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "ballast/core/text.hpp"

namespace ballast::tools::detect {
namespace {

using namespace std::chrono_literals;
using Fields = std::vector<std::string_view>;

/// A number this large is a Unix time, and no counter.
constexpr double least_unix_time = 1e9;

constexpr auto units_in_headings =
    std::to_array<std::pair<std::string_view, Duration>>({{"s", 1s},
                                                          {"sec", 1s},
                                                          {"seconds", 1s},
                                                          {"ms", 1ms},
                                                          {"millis", 1ms},
                                                          {"milliseconds", 1ms},
                                                          {"us", 1us},
                                                          {"micros", 1us},
                                                          {"microseconds", 1us},
                                                          {"ns", 1ns},
                                                          {"nanos", 1ns},
                                                          {"nanoseconds", 1ns}});

/// Removes the first field from `line`, and returns it. A separator in quotes is part of the field.
std::string_view pop_field(std::string_view& line, char separator) {
  line = separator == '\t' ? line : trimmed(line);
  std::size_t end = 0;
  for (bool is_quoted = false; end < line.size(); ++end) {
    if (line[end] == '"') is_quoted = !is_quoted;
    if (!is_quoted && (line[end] == separator || (separator == ' ' && line[end] == '\t'))) break;
  }
  const std::string_view field = trimmed(line.substr(0, end));
  line.remove_prefix(std::min(end + 1, line.size()));
  return field;
}

Fields fields_of(std::string_view line, char separator) {
  Fields fields;
  while (!line.empty()) fields.push_back(pop_field(line, separator));
  return fields;
}

/// Its words in lower case, with a space before and after each.
std::string words_of(std::string_view heading) {
  std::string words = " " + config::lower_case(heading) + " ";
  std::ranges::replace_if(
      words, [](char letter) { return std::string_view{"_-.()[]\"@"}.contains(letter); }, ' ');
  return words;
}

bool suggests_time(std::string_view heading) {
  constexpr auto hints =
      std::to_array<std::string_view>({"time", "date", "stamp", "arriv", "receiv", "heartbeat", "epoch",
                                       "seconds", " t ", " ts ", " at ", " when "});
  const std::string words = words_of(heading);
  return std::ranges::any_of(hints, [&](std::string_view hint) { return words.contains(hint); });
}

std::optional<Duration> unit_in(std::string_view heading) {
  const std::string words = words_of(heading);
  for (const auto& [name, unit] : units_in_headings) {
    if (words.contains(" " + std::string{name} + " ")) return unit;
  }
  return std::nullopt;
}

bool begins_as_number(std::string_view field) {
  const std::size_t start = field.find_first_not_of("\"[+-.");
  return start != std::string_view::npos && config::digits.contains(field[start]);
}

config::Parsed<std::size_t> named_column(const Fields& fields, std::string_view column) {
  if (const auto number = whole_number(column); number && *number >= 1 && *number <= fields.size())
    return *number - 1;
  const auto found = std::ranges::find_if(
      fields, [&](std::string_view field) { return trimmed(words_of(field)) == trimmed(words_of(column)); });
  if (found != fields.end()) return static_cast<std::size_t>(found - fields.begin());
  return std::unexpected{"there is no column " + config::shown(column) +
                         "; give a heading, or a number from 1 to " + std::to_string(fields.size())};
}

config::Parsed<std::size_t> obvious_column(const Fields& fields, bool are_headings, char separator) {
  if (are_headings) {
    if (std::ranges::count_if(fields, suggests_time) == 1)
      return static_cast<std::size_t>(std::ranges::find_if(fields, suggests_time) - fields.begin());
  } else if (const auto first = parse_moment(fields.front(), true)) {
    if (std::ranges::all_of(fields.begin() + 1, fields.end(), &std::string_view::empty)) return 0;
    if (separator == ',' && fields.size() == 2 && whole_number(fields[0]) && whole_number(fields[1])) {
      return std::unexpected{
          "the comma could be a decimal mark; write a point, or choose a column with --column"};
    }
    if (first->value >= least_unix_time) return 0;
  }
  return std::unexpected{
      "this line has several columns; say which holds the times, as in --column 2, or start it with # if it "
      "is a title"};
}

}  // namespace

std::string_view Layout::field_in(std::string_view line) const {
  if (!separator) return trimmed(line.substr(0, line.find('#')));
  for (std::size_t skipped = 0; skipped < column && !line.empty(); ++skipped) pop_field(line, *separator);
  return pop_field(line, *separator);
}

std::optional<Moment> Layout::moment_in(std::string_view line) const {
  return parse_moment(field_in(line), separator || has_heading);
}

config::Parsed<Layout> layout_of(std::string_view line, std::string_view column) {
  if (column.empty() && Layout{}.moment_in(line)) return Layout{};
  const std::string_view separators = "\t;,";
  const auto* const found = std::ranges::find_if(separators, [line](char one) { return line.contains(one); });
  const char separator = found != separators.end() ? *found : ' ';
  const Fields fields = fields_of(line, separator);
  const bool are_headings = std::ranges::none_of(fields, begins_as_number);

  if (column.empty() && separator == ' ' && (are_headings || fields.size() == 1)) {
    if (!are_headings || !suggests_time(line)) return std::unexpected{not_a_time(line)};
    return Layout{.has_heading = true, .unit = unit_in(line)};
  }
  const auto chosen =
      column.empty() ? obvious_column(fields, are_headings, separator) : named_column(fields, column);
  if (!chosen) return std::unexpected{chosen.error()};
  return Layout{.separator = separator,
                .column = *chosen,
                .has_heading = are_headings,
                .unit = are_headings ? unit_in(fields[*chosen]) : std::nullopt};
}

std::string not_a_time(std::string_view text) {
  return (text.empty() ? "the time is missing" : config::shown(text) + " is not a time") +
         "; write one as in 12.5, 12500ms or 2027-01-02T15:04:05.25Z, or start a comment with #";
}

}  // namespace ballast::tools::detect

#include "ballast/tools/detect/moment.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <string>

#include "ballast/config/quantities.hpp"
#include "ballast/core/text.hpp"

namespace ballast::tools::detect {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Takes the parts of a date from the start of a text. Once one is missing, `is_whole` stays false.
struct DateReader {
  std::string_view rest;
  bool decimal_comma;
  bool is_whole = true;

  [[nodiscard]] std::size_t digits_at(std::size_t start) const {
    std::size_t end = start;
    while (end < rest.size() && is_digit(rest[end])) ++end;
    return end - start;
  }

  bool skip(std::string_view any) {
    const bool found = !rest.empty() && any.contains(rest.front());
    if (found) rest.remove_prefix(1);
    return found;
  }

  /// Of `fewest` to `most` digits, and then one of `ends` if there are any.
  unsigned number(std::size_t fewest, std::size_t most, unsigned largest, std::string_view ends = {}) {
    const std::size_t count = std::min(digits_at(0), most);
    const auto value = static_cast<unsigned>(whole_number(rest.substr(0, count)).value_or(0));
    rest.remove_prefix(count);
    is_whole &= count >= fewest && value <= largest && (ends.empty() || skip(ends));
    return value;
  }

  double day() {
    using namespace std::chrono;
    const year_month_day date{year{static_cast<int>(number(4, 4, 9999, "-/"))}, month{number(1, 2, 12, "-/")},
                              std::chrono::day{number(1, 2, 31, "Tt ")}};
    is_whole &= date.ok();
    return duration<double>{sys_days{date}.time_since_epoch()}.count();
  }

  double time_of_day() {
    double seconds = 3600.0 * number(1, 2, 23, ":");
    seconds += 60.0 * number(2, 2, 59, ":");
    seconds += number(2, 2, 60);
    // Some logs write a comma before the milliseconds, but a comma may also begin the next column.
    const std::size_t places = digits_at(1);
    const bool as_in_a_log = places >= 3 && places % 3 == 0 && rest.find_first_of(",.", 1) != places + 1;
    if (skip(decimal_comma || as_in_a_log ? ".," : ".")) {
      for (double place = 0.1; digits_at(0) > 0; place /= 10) seconds += place * number(1, 1, 9);
    }
    return seconds;
  }

  double offset() {
    if (skip("Zz")) return 0;
    if (rest.starts_with(" +") || (rest.starts_with(" -") && digits_at(2) >= 2)) skip(" ");
    const double sign = rest.starts_with('-') ? -1 : 1;
    if (digits_at(1) < 2 || !skip("+-")) return 0;
    const double hours = number(2, 2, 23);
    skip(":");
    return sign * ((3600 * hours) + (60.0 * number(0, 2, 59)));
  }
};

std::optional<Moment> parse_date(std::string_view text, bool decimal_comma) {
  DateReader reader{.rest = text, .decimal_comma = decimal_comma};
  const bool has_day = reader.digits_at(0) == 4;
  double seconds = has_day ? reader.day() : 0;
  seconds += reader.time_of_day();
  seconds -= reader.offset();
  const bool ends_there = reader.rest.empty() || reader.rest.starts_with(": ") || reader.skip(" \t,;|]\"");
  if (!reader.is_whole || !ends_there) return std::nullopt;
  return Moment{.form = has_day ? Moment::Form::date : Moment::Form::time_of_day, .value = seconds};
}

std::optional<Moment> parse_amount(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || !std::isfinite(number)) return std::nullopt;
  if (end == text.end()) return Moment{.form = Moment::Form::number, .value = number};
  const config::Parsed<Duration> span = config::parse_duration(text);
  if (!span) return std::nullopt;
  return Moment{.form = Moment::Form::duration, .value = in_seconds(*span)};
}

}  // namespace

std::optional<Moment> parse_moment(std::string_view text, bool decimal_comma) {
  const bool is_wrapped = text.starts_with('"') || text.starts_with('[');
  if (is_wrapped) text.remove_prefix(1);
  if (const auto date = parse_date(text, decimal_comma)) return date;
  if (is_wrapped) {
    if (!text.ends_with('"') && !text.ends_with(']')) return std::nullopt;
    text.remove_suffix(1);
  }
  if (!(decimal_comma || is_wrapped) || !text.contains(',')) return parse_amount(text);
  std::string with_point{text};
  std::ranges::replace(with_point, ',', '.');
  return parse_amount(with_point);
}

}  // namespace ballast::tools::detect

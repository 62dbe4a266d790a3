#include "ballast/context/retry_after.hpp"

#include <charconv>
#include <ctime>
#include <optional>
#include <string>

namespace ballast::context {
namespace {

std::optional<double> seconds_since_1970(std::string_view value) {
  const std::string text{value};
  for (const char* format : {"%a, %d %b %Y %T GMT", "%A, %d-%b-%y %T GMT", "%a %b %e %T %Y"}) {
    std::tm date{};
    if (::strptime(text.c_str(), format, &date) == text.c_str() + text.size())
      return static_cast<double>(::timegm(&date));
  }
  return std::nullopt;
}

}  // namespace

Duration parse_retry_after(std::string_view value, std::string_view sent,
                           std::chrono::system_clock::time_point now) {
  if (value.empty()) return {};
  constexpr Duration second = std::chrono::seconds{1};
  double seconds = 0;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), seconds, std::chars_format::fixed);
  if (error == std::errc{} && end == value.end()) return scaled(second, seconds);

  const std::optional<double> date = seconds_since_1970(value);
  if (!date) return {};
  return scaled(second, *date - seconds_since_1970(sent).value_or(in_seconds(now.time_since_epoch())));
}

}  // namespace ballast::context

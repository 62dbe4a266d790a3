#include "ballast/cli/cells.hpp"

#include <fmt/format.h>

#include "ballast/config/text.hpp"
#include "ballast/sidecar/admin/order.hpp"

namespace ballast::cli::cell {

std::string text(const boost::json::value& value) {
  const std::string_view raw = value.as_string();
  return config::parse_line(raw).value_or(config::shown(raw));
}

std::string count(const boost::json::value& value) {
  return std::to_string(value.to_number<std::uint64_t>());
}

std::string breakdown(const boost::json::value& counts) {
  std::string list;
  for (const auto& member : counts.as_object()) {
    const std::string number = count(member.value());
    if (number != "0") list += fmt::format("{}{} {}", list.empty() ? "" : ", ", text(member.key()), number);
  }
  return list.empty() ? "-" : list;
}

std::string percent(const boost::json::value& share) {
  return share.is_null() ? "-" : fmt::format("{:.0f}%", 100 * share.to_number<double>());
}

std::string latency(const boost::json::value& seconds) {
  if (seconds.is_null()) return "-";
  const auto number = seconds.to_number<double>();
  return number < 1 ? fmt::format("{:.1f}ms", 1000 * number) : fmt::format("{:.2f}s", number);
}

std::string span(const boost::json::value& seconds) {
  if (seconds.is_null()) return "-";
  const Duration length = scaled(std::chrono::seconds{1}, seconds.to_number<double>());
  return length == Duration::zero() || length == forever ? "-" : sidecar::admin::spelled(length);
}

}  // namespace ballast::cli::cell

#include "ballast/tools/drill/bounds.hpp"

#include <limits>

#include "ballast/config/quantities.hpp"

namespace ballast::tools::drill {
namespace {

constexpr std::string_view at_least = "at least ";
constexpr std::string_view at_most = "at most ";
constexpr std::string_view up_to = " to ";

template <class T, class Convert>
auto converted(const config::Parsed<T>& parsed, Convert convert)
    -> config::Parsed<decltype(convert(*parsed))> {
  if (!parsed) return std::unexpected{parsed.error()};
  return convert(*parsed);
}

config::Parsed<Limit> parse_limit(std::string_view text, Unit unit) {
  constexpr std::string_view steady = "steady";
  const std::size_t word = text.find(steady);
  if (word == std::string_view::npos)
    return converted(parse_value(text, unit), [](double amount) { return Limit{.amount = amount}; });

  const std::string_view before = config::trimmed(text.substr(0, word));
  const std::string_view rest = config::trimmed(text.substr(word + steady.size()));
  if (!rest.empty() && rest.front() != '+' && rest.front() != '-')
    return std::unexpected{"write it as in `2x steady`, or `steady + 10ms`"};
  const config::Parsed<double> times = before.empty() ? 1 : parse_value(before, Unit::factor);
  const config::Parsed<double> amount = rest.empty() ? 0 : parse_value(rest.substr(1), unit);
  if (!times || !amount) return std::unexpected{times ? amount.error() : times.error()};
  return Limit{.times_steady = *times, .amount = rest.starts_with('-') ? -*amount : *amount};
}

}  // namespace

config::Parsed<double> parse_value(std::string_view text, Unit unit) {
  text = config::trimmed(text);
  switch (unit) {
    case Unit::share: return config::parse_percentage(text);
    case Unit::seconds: return converted(config::parse_duration(text), in_seconds);
    case Unit::per_second:
      return converted(config::parse_rate(text), [](Rate rate) { return rate.calls / in_seconds(rate.per); });
    case Unit::count:
      return converted(config::parse_size(text),
                       [](std::size_t bytes) { return static_cast<double>(bytes); });
    case Unit::factor: break;
  }
  for (const std::string_view sign : {"x", "×"}) {
    if (text.ends_with(sign)) text.remove_suffix(sign.size());
  }
  return config::parse_number(text);
}

bool Bounds::is_relative() const {
  return least.value_or(Limit{}).times_steady != 0 || most.value_or(Limit{}).times_steady != 0;
}

bool Bounds::hold(double value, std::optional<double> steady) const {
  if (is_relative() && !steady) return false;
  const auto value_of = [&](const Limit& limit) {
    return limit.times_steady != 0 ? (limit.times_steady * *steady) + limit.amount : limit.amount;
  };
  return (!least || value >= value_of(*least)) && (!most || value <= value_of(*most));
}

config::Parsed<Bounds> parse_bounds(std::string_view text, const FigureKind& kind) {
  Bounds bounds{.text = std::string{text}};
  if (text == "never" && kind.figure == Figure::breaker_opens) {
    bounds.least = {.amount = std::numeric_limits<double>::infinity()};
    return bounds;
  }
  std::optional<std::string_view> least;
  std::optional<std::string_view> most;
  if (text.starts_with(at_least)) {
    least = text.substr(at_least.size());
  } else if (text.starts_with(at_most)) {
    most = text.substr(at_most.size());
  } else if (const std::size_t middle = text.find(up_to); middle != std::string_view::npos) {
    least = text.substr(0, middle);
    most = text.substr(middle + up_to.size());
  } else {
    return std::unexpected{"write `at least A`, `at most B` or `A to B`"};
  }
  for (const auto& [word, limit] : {std::pair{least, &bounds.least}, std::pair{most, &bounds.most}}) {
    if (!word) continue;
    const config::Parsed<Limit> parsed = parse_limit(*word, kind.unit);
    if (!parsed) return std::unexpected{parsed.error()};
    *limit = *parsed;
  }
  if (bounds.least && bounds.most && !bounds.is_relative() && bounds.least->amount > bounds.most->amount)
    return std::unexpected{"write the lower limit first"};
  return bounds;
}

}  // namespace ballast::tools::drill

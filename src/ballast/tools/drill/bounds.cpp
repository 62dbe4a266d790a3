#include "ballast/tools/drill/bounds.hpp"

#include <limits>

#include "ballast/config/quantities.hpp"
#include "ballast/tools/simulate/scenario/limits.hpp"

namespace ballast::tools::drill {
namespace {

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
    return converted(parse_amount(text, unit), [](double amount) { return Limit{.amount = amount}; });

  const std::string_view before = config::trimmed(text.substr(0, word));
  const std::string_view rest = config::trimmed(text.substr(word + steady.size()));
  if (!rest.empty() && rest.front() != '+' && rest.front() != '-')
    return std::unexpected{"write it as in `2x steady`, or `steady + 10ms`"};
  const config::Parsed<double> times = before.empty() ? 1 : parse_amount(before, Unit::factor);
  const config::Parsed<double> amount = rest.empty() ? 0 : parse_amount(rest.substr(1), unit);
  if (!times || !amount) return std::unexpected{times ? amount.error() : times.error()};
  return Limit{.times_steady = *times, .amount = rest.starts_with('-') ? -*amount : *amount};
}

}  // namespace

config::Parsed<double> parse_amount(std::string_view text, Unit unit) {
  if (unit != Unit::count) return simulate::parse_value(text, unit);
  return converted(config::parse_size(config::trimmed(text)),
                   [](std::size_t bytes) { return static_cast<double>(bytes); });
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
  const config::Parsed<simulate::LimitTexts> limits = simulate::split_limits(text);
  if (!limits) return std::unexpected{limits.error()};
  const auto& [least, most] = *limits;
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

#include "ballast/tools/simulate/scenario/limits.hpp"

#include "ballast/config/quantities.hpp"

namespace ballast::tools::simulate {

config::Parsed<LimitTexts> split_limits(std::string_view text) {
  const auto after_word = [text](std::string_view word) {
    return text.starts_with(word) ? std::optional{text.substr(word.size())} : std::nullopt;
  };
  if (const auto least = after_word("at least ")) return LimitTexts{.least = least};
  if (const auto most = after_word("at most ")) return LimitTexts{.most = most};
  if (const auto both = after_word("exactly ")) return LimitTexts{.least = both, .most = both};
  constexpr std::string_view to = " to ";
  if (const std::size_t middle = text.find(to); middle != std::string_view::npos)
    return LimitTexts{.least = text.substr(0, middle), .most = text.substr(middle + to.size())};
  return std::unexpected{"write `at least A`, `at most B`, `exactly A` or `A to B`"};
}

config::Parsed<double> parse_value(std::string_view text, Unit unit) {
  text = config::trimmed(text);
  if (unit == Unit::share) return config::parse_percentage(text);
  if (unit == Unit::per_second) {
    const config::Parsed<Rate> rate = config::parse_rate(text);
    return rate ? config::Parsed<double>{rate->calls / in_seconds(rate->per)} : std::unexpected{rate.error()};
  }
  if (unit == Unit::seconds) {
    const config::Parsed<Duration> span = config::parse_duration(text);
    return span ? config::Parsed<double>{in_seconds(*span)} : std::unexpected{span.error()};
  }
  for (const std::string_view sign : {"x", "×"}) {
    if (unit == Unit::factor && text.ends_with(sign)) text.remove_suffix(sign.size());
  }
  return config::parse_number(text);
}

}  // namespace ballast::tools::simulate

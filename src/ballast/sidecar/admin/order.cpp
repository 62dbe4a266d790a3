#include "ballast/sidecar/admin/order.hpp"

#include <algorithm>
#include <map>

#include <boost/json/parse.hpp>
#include <fmt/format.h>

#include "ballast/config/quantities.hpp"

namespace ballast::sidecar::admin {
namespace {

using Members = std::map<std::string, std::string, std::less<>>;

template <class Choice>
config::Parsed<Choice> choose(std::string_view what, std::string_view word,
                              std::span<const std::string_view> words) {
  const auto found = std::ranges::find(words, config::lower_case(word));
  if (found != words.end()) return static_cast<Choice>(found - words.begin());
  return std::unexpected{
      fmt::format("{} is not {}; {}", config::shown(word), what, config::suggestion(word, words))};
}

config::Parsed<Members> read_members(std::string_view body) {
  constexpr auto known =
      std::to_array<std::string_view>({"dependency", "stage", "position", "route", "for", "service"});
  boost::system::error_code error;
  const boost::json::value document = boost::json::parse(body, error);
  if (error || !document.is_object()) return std::unexpected{"an order must be one JSON object, in UTF-8"};

  Members members;
  for (const auto& member : document.get_object()) {
    const auto place = choose<std::size_t>("a member of an order", member.key(), known);
    if (!place) return std::unexpected{place.error()};
    if (!member.value().is_string())
      return std::unexpected{config::shown(member.key()) + " must be a string"};
    members.emplace(known.at(*place), member.value().get_string());
  }
  for (const std::string_view needed : std::span{known}.first(3)) {
    if (!members.contains(needed)) return std::unexpected{"an order needs " + config::shown(needed)};
  }
  return members;
}

config::Parsed<Duration> read_span(std::string_view text) {
  if (config::lower_case(text) == endless_span) return forever;
  auto span = config::parse_duration(text);
  if (span && *span > Duration::zero()) return span;
  return std::unexpected{fmt::format("an override cannot last {}: {}; for no expiry, write {}",
                                     config::shown(text), span ? "it must be more than zero" : span.error(),
                                     endless_span)};
}

}  // namespace

config::Parsed<Order> read_order(std::string_view body) {
  const auto members = read_members(body);
  if (!members) return std::unexpected{members.error()};
  const auto given = [&](std::string_view name) {
    const auto found = members->find(name);
    return found == members->end() ? std::nullopt : std::optional{found->second};
  };

  const auto stage = choose<Stage>("a stage that can be forced", members->at("stage"), stage_names);
  if (!stage) return std::unexpected{stage.error()};
  const auto position =
      choose<Position>(fmt::format("a position of a {}", Setting{.stage = *stage}.stage_name()),
                       members->at("position"), position_names.at(std::to_underlying(*stage)));
  if (!position) return std::unexpected{position.error()};
  if (*position == Position::lifted && given("for")) {
    return std::unexpected{"an override is lifted at once and for good, so leave out `for`"};
  }
  const auto span = read_span(given("for").value_or(std::string{usual_span}));
  if (!span) return std::unexpected{span.error()};

  return Order{.service = given("service"),
               .dependency = members->at("dependency"),
               .route = given("route"),
               .setting = {.stage = *stage, .position = *position},
               .span = *span};
}

std::string spelled(Duration span) {
  using namespace std::chrono;
  if (span < 1s) return fmt::format("{}ms", ceil<milliseconds>(span).count());
  Duration left = ceil<seconds>(span);
  std::string text;
  for (const auto& [unit, letter] :
       {std::pair<Duration, char>{24h, 'd'}, {1h, 'h'}, {1min, 'm'}, {1s, 's'}}) {
    if (left >= unit) text += fmt::format("{}{}", left / unit, letter);
    left %= unit;
  }
  return text;
}

}  // namespace ballast::sidecar::admin

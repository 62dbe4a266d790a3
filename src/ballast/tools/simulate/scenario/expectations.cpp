#include "ballast/tools/simulate/scenario/parts.hpp"

namespace ballast::tools::simulate {
namespace {

constexpr std::size_t most_expectations = 1000;
constexpr double infinite = std::numeric_limits<double>::infinity();

/// One item of `expect`, which may bound several figures.
struct Item {
  std::string window{whole_run};
  std::string service{};
  std::vector<Expectation> expectations{};
};

Parsed<double> parse_value(std::string_view text, Unit unit) {
  text = config::trimmed(text);
  if (unit == Unit::share) return config::parse_percentage(text);
  if (unit == Unit::per_second) {
    const Parsed<Rate> rate = config::parse_rate(text);
    return rate ? Parsed<double>{rate->calls / in_seconds(rate->per)} : std::unexpected{rate.error()};
  }
  if (unit == Unit::seconds) {
    const Parsed<Duration> span = config::parse_duration(text);
    return span ? Parsed<double>{in_seconds(*span)} : std::unexpected{span.error()};
  }
  for (const std::string_view sign : {"x", "×"}) {
    if (unit == Unit::factor && text.ends_with(sign)) text.remove_suffix(sign.size());
  }
  return config::parse_number(text);
}

/// The limits are words, because YAML gives `>` a meaning of its own.
Parsed<Bounds> parse_bounds(std::string_view text, const FigureKind& kind) {
  constexpr std::string_view at_least = "at least ";
  constexpr std::string_view at_most = "at most ";
  constexpr std::string_view exactly = "exactly ";
  constexpr std::string_view to = " to ";
  Parsed<double> least = 0;
  Parsed<double> most = infinite;
  if (text == "never" && kind.figure == Figure::recovery) {
    least = infinite;
  } else if (text.starts_with(at_least)) {
    least = parse_value(text.substr(at_least.size()), kind.unit);
  } else if (text.starts_with(at_most)) {
    most = parse_value(text.substr(at_most.size()), kind.unit);
  } else if (text.starts_with(exactly)) {
    least = most = parse_value(text.substr(exactly.size()), kind.unit);
  } else if (const std::size_t middle = text.find(to); middle != std::string_view::npos) {
    least = parse_value(text.substr(0, middle), kind.unit);
    most = parse_value(text.substr(middle + to.size()), kind.unit);
  } else {
    return std::unexpected{"write `at least A`, `at most B`, `exactly A` or `A to B`"};
  }
  if (!least || !most) return std::unexpected{least ? most.error() : least.error()};
  if (*least > *most) return std::unexpected{"write the lower limit first"};
  return Bounds{.least = *least, .most = *most, .text = std::string{text}};
}

Table<Item> item_keys() {
  Table<Item> table{in_a_scenario,
                    {
                        {"window", name_kind(), &Item::window, "The requests that it is about."},
                        {"service", name_kind(), &Item::service, "The service that it is about."},
                    }};
  for (const FigureKind& kind : figure_kinds) {
    const auto bounds =
        config::scalar("bounds", [&kind](std::string_view text) { return parse_bounds(text, kind); });
    const auto add = [bounds, &kind](const Field& field, Item& item) {
      item.expectations.push_back({.figure = kind.figure, .line = field.line});
      return bounds.read(field, item.expectations.back().bounds);
    };
    table = std::move(table).plus(
        {in_a_scenario, {{kind.name, Kind<Item>{.shape = bounds.shape, .read = add}, "Its bounds."}}});
  }
  return table;
}

}  // namespace

bool read_expectations(const Field& field, Setting& setting) {
  static const Table<Item> table = item_keys();
  for (const Field& listed : listed_items(field, most_expectations)) {
    Item item;
    if (!read_mapping(table, listed, item)) continue;
    if (item.expectations.empty() && field.report->empty())
      listed.refuse("has an entry without a figure; add one, as in `success: at least 99%`");
    for (Expectation& expectation : item.expectations) {
      const Figure figure = expectation.figure;
      const std::string name = shown(kind_of(figure).name);
      if (!item.service.empty() && std::ranges::count(service_figures, figure) == 0) {
        field.report->add(expectation.line,
                          name + " is what users see; write it in an entry without `service`");
      }
      if (item.window != whole_run && figure == Figure::recovery) {
        field.report->add(expectation.line,
                          name + " is of the whole run; write it in an entry without `window`");
      }
      expectation.window = item.window;
      expectation.service = item.service;
      setting.expectations.push_back(std::move(expectation));
    }
  }
  return true;
}

}  // namespace ballast::tools::simulate

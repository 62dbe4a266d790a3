#include "ballast/tools/simulate/scenario/limits.hpp"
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

Parsed<Bounds> parse_bounds(std::string_view text, const FigureKind& kind) {
  if (text == "never" && kind.figure == Figure::recovery)
    return Bounds{.least = infinite, .most = infinite, .text = std::string{text}};
  const Parsed<LimitTexts> limits = split_limits(text);
  if (!limits) return std::unexpected{limits.error()};
  const Parsed<double> least = limits->least ? parse_value(*limits->least, kind.unit) : 0;
  const Parsed<double> most = limits->most ? parse_value(*limits->most, kind.unit) : infinite;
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

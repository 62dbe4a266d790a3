#include "ballast/tools/drill/keys.hpp"

#include "ballast/config/values.hpp"
#include "ballast/tools/simulate/scenario/kinds.hpp"

namespace ballast::tools::drill {
namespace {

using config::Field;
using config::Kind;
using config::Table;
using simulate::listed_items;
using simulate::name_kind;
using simulate::read_mapping;

constexpr config::Place in_a_drill = config::Place::elsewhere;
constexpr std::size_t most_entries = 100;

/// One item of `expect`, which may bound several figures.
struct Item {
  std::string subject{};
  Expectations expectations{};
};

Table<Item> item_keys() {
  Table<Item> table{in_a_drill, {{"of", name_kind(), &Item::subject, "What it is about."}}};
  for (const FigureKind& kind : figure_kinds) {
    const auto bounds =
        config::scalar("bounds", [&kind](std::string_view text) { return parse_bounds(text, kind); });
    const auto add = [bounds, &kind](const Field& field, Item& item) {
      item.expectations.push_back({.figure = kind.figure, .line = field.line});
      return bounds.read(field, item.expectations.back().bounds);
    };
    table = std::move(table).plus(
        {in_a_drill, {{kind.name, Kind<Item>{.shape = bounds.shape, .read = add}, "Its bounds."}}});
  }
  return table;
}

bool read_expectations(const Field& field, Expectations& all) {
  static const Table<Item> table = item_keys();
  for (const Field& listed : listed_items(field, most_entries)) {
    Item item;
    if (!read_mapping(table, listed, item)) continue;
    for (Expectation& expectation : item.expectations) {
      expectation.subject = item.subject;
      all.push_back(std::move(expectation));
    }
  }
  if (all.empty() && field.report->empty())
    field.refuse("has no figure; add one, as in `success: at least 99%`");
  return true;
}

bool read_faults(const Field& field, std::vector<PlannedFault>& faults) {
  for (const Field& listed : listed_items(field, config::most_faults)) {
    PlannedFault planned{.line = listed.line};
    if (!config::read_fault(listed, planned.fault)) continue;
    for (const config::Entry& entry : listed.node->entries)
      planned.words.emplace_back(entry.key, entry.value->text);
    faults.push_back(std::move(planned));
  }
  return true;
}

Kind<Duration> length_kind() {
  using namespace std::chrono_literals;
  return config::only_if(
      config::duration(), [](Duration span) { return span >= 500ms && span <= 24h; },
      "must be from 500ms to 24h");
}

Table<Stage> steady_keys() {
  return {
      in_a_drill,
      {
          {"for", length_kind(), &Stage::length, "How long it lasts."},
          {"expect", config::compound("expectations", read_expectations), &Stage::expect, "What must hold."},
      }};
}

bool read_steady(const Field& field, Plan& plan) {
  static const Table<Stage> table = steady_keys();
  return read_mapping(table, field, plan.steady, {"for", "expect"});
}

bool read_stages(const Field& field, std::vector<Stage>& stages) {
  const auto factor = config::only_if(
      config::scalar("factor", [](std::string_view text) { return parse_amount(text, Unit::factor); }),
      [](double times) { return times > 0 && times <= 1000; }, "must be above 0 and at most 1000x");
  static const Table<Stage> table = steady_keys().plus(
      {in_a_drill,
       {
           {"name", name_kind(), &Stage::name, "For the report."},
           {"faults", config::compound("faults", read_faults), &Stage::faults, "What is injected."},
           {"load", factor, &Stage::load, "Multiplies the load."},
       }});
  for (const Field& listed : listed_items(field, most_entries)) {
    stages.push_back({.name = "stage " + std::to_string(stages.size() + 1)});
    read_mapping(table, listed, stages.back(), {"for"});
  }
  if (stages.empty()) field.refuse("is empty; add a stage");
  return true;
}

config::Parsed<config::Match> parse_request(std::string_view text) {
  const std::size_t mark = std::min(text.find('?'), text.size());
  config::Parsed<config::Match> match = config::parse_match(text.substr(0, mark));
  if (!match) return match;
  const std::string_view query = text.substr(mark);
  if (match->path.contains('*') ||
      std::ranges::any_of(query, [](char byte) { return byte <= ' ' || byte > '~'; }))
    return std::unexpected{"write one request as it is sent, as in GET /items?page=2"};
  if (match->method.empty()) match->method = "GET";
  match->path += query;
  return match;
}

bool read_loads(const Field& field, std::vector<Load>& loads) {
  const auto rate = config::only_if(
      simulate::rate_kind(), [](double each_second) { return each_second > 0 && each_second <= 100'000; },
      "must be above 0 and at most 100000/s");
  static const Table<Load> table{
      in_a_drill,
      {
          {"to", config::scalar("address", config::parse_address), &Load::to, "Where it is sent."},
          {"request", config::scalar("request", parse_request), &Load::request, "The method and the target."},
          {"rate", rate, &Load::per_second, "How many requests arrive."},
          {"timeout", config::positive_duration(), &Load::timeout, "When a request has failed."},
          {"headers", config::compound("headers", config::read_headers), &Load::headers, "Of each request."},
          {"body", config::compound("text", config::read_body), &Load::body, "Of each request."},
          {"keyed", config::on_or_off(), &Load::keyed, "Gives each request an Idempotency-Key."},
      }};
  for (const Field& listed : listed_items(field, most_entries))
    read_mapping(table, listed, loads.emplace_back(), {"to", "rate"});
  return true;
}

bool read_sidecars(const Field& field, std::map<std::string, config::Address>& sidecars) {
  const auto address = config::scalar("address", config::parse_address);
  for (const Field& entry : simulate::named_entries(field, most_entries))
    address.read(entry, sidecars[entry.key]);
  if (sidecars.empty() && field.report->empty())
    field.refuse("is empty; add a service and its admin address, as in `orders: 127.0.0.1:9900`");
  return true;
}

}  // namespace

const Table<Plan>& plan_keys() {
  using config::compound;
  static const Table<Plan> table{
      in_a_drill,
      {
          {"title", name_kind(), &Plan::title, "The report's heading."},
          {"hypothesis", config::scalar("text", config::parse_text), &Plan::hypothesis,
           "What should happen."},
          {"sidecars", compound("addresses", read_sidecars), &Plan::sidecars, "Admin addresses, by service."},
          {"load", compound("loads", read_loads), &Plan::loads, "The drill's own requests."},
          {"watch", name_kind(), &Plan::watch, "The calls that stand for the users'."},
          {"steady", compound("steady state", read_steady), "What is measured first."},
          {"expect", compound("expectations", read_expectations), &Plan::expect, "Of every stage."},
          {"abort_unless", compound("expectations", read_expectations), &Plan::abort_unless,
           "Of every second."},
          {"stages", compound("stages", read_stages), &Plan::stages, "The faults, from narrow to wide."},
          {"recovery", length_kind(), &Plan::recovery, "How soon the steady state must return."},
          {"lease", config::lease_kind(), &Plan::lease, "How long faults outlive the drill."},
      }};
  return table;
}

}  // namespace ballast::tools::drill

#include "ballast/sidecar/faults/order.hpp"

#include <boost/json/parse.hpp>

#include "ballast/config/kinds.hpp"

namespace ballast::sidecar::faults {

config::Parsed<Order> read_order(std::string_view body) {
  using namespace config;
  static const Table<Order> table{
      Place::elsewhere,
      {
          {"drill", scalar("name", parse_name), &Order::drill, "Who orders it."},
          {"serial", count(), &Order::serial, "Its place among that drill's orders."},
          {"lease", lease_kind(), &Order::lease, "When the faults end, unless it is sent again."},
          {"dry_run", on_or_off(), &Order::dry_run, "Injects nothing."},
          {"faults", list_of("faults", compound("fault", read_fault)), &Order::faults, "What is injected."},
      }};
  boost::system::error_code error;
  if (!boost::json::parse(body, error).is_object())
    return std::unexpected{"an order must be one JSON object, in UTF-8"};

  // As a foreign document, so that it cannot read this process's environment.
  Report report{"order"};
  Order order;
  Lines lines;
  for (const ValuePtr& root : read_foreign_documents(body, report))
    table.read({.node = root.get(), .key = "", .line = 1, .report = &report}, order, lines);
  if (!report.empty()) return std::unexpected{report.sorted().front().message};
  if (!lines.contains("faults")) return std::unexpected{"an order needs `faults`; an empty list lifts them"};
  if (order.faults.size() > most_faults)
    return std::unexpected{"an order may have at most " + std::to_string(most_faults) + " faults"};
  if (order.drill.empty() && !order.faults.empty())
    return std::unexpected{"an order with faults needs `drill`, a name to tell it from others by"};
  return order;
}

}  // namespace ballast::sidecar::faults

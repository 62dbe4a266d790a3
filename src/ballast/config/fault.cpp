#include "ballast/config/fault.hpp"

#include <algorithm>
#include <array>
#include <sstream>
#include <vector>

#include "ballast/config/http.hpp"
#include "ballast/config/kinds.hpp"

namespace ballast::config {
namespace {

/// The keys that a kind of fault cannot do without. An empty one stands for none.
struct FaultForm {
  std::string_view name;
  std::array<std::string_view, 2> needs;
};

// NOLINTBEGIN(modernize-use-designated-initializers)
/// By `Fault::Kind`.
constexpr auto fault_forms = std::to_array<FaultForm>({
    {"delay", {"dependency", "by"}},
    {"slow_body", {"dependency", "rate"}},
    {"lost_reply", {"dependency"}},
    {"error", {"dependency"}},
    {"reset", {"dependency"}},
    {"black_hole", {"dependency"}},
    {"refused", {"dependency"}},
    {"unknown_host", {"dependency"}},
    {"expired_certificate", {"dependency"}},
    {"lost_zone", {"dependency", "zone"}},
    {"dns_failure", {"dependency"}},
    {"store_outage", {}},
    {"kill", {"child"}},
    {"pause", {"child"}},
    {"clock_step", {"by"}},
});
// NOLINTEND(modernize-use-designated-initializers)

Parsed<Duration> parse_step(std::string_view text) {
  const bool is_back = text.starts_with('-');
  const Parsed<Duration> span = parse_duration(text.substr(is_back ? 1 : 0));
  if (span && *span == Duration::zero()) return std::unexpected{"it must not be zero"};
  return span && is_back ? -*span : span;
}

Table<Fault> fault_keys() {
  using enum Fault::Requests;
  std::vector<std::pair<std::string_view, Fault::Kind>> kinds;
  kinds.reserve(fault_forms.size());
  for (const FaultForm& form : fault_forms)
    kinds.emplace_back(form.name, static_cast<Fault::Kind>(kinds.size()));
  const auto label = scalar("name", parse_name);
  const auto part = only_if(
      scalar("percentage", parse_percentage), [](double share) { return share > 0 && share <= 1; },
      "must be above 0% and at most 100%");
  const auto pace = only_if(
      scalar("byte rate", parse_byte_rate), [](std::size_t bytes) { return bytes > 0; }, "must not be zero");
  const auto requests = one_of<Fault::Requests>({{"reads", reads}, {"writes", writes}, {"all", all}});
  return {Place::elsewhere,
          {
              {"inject", one_of(kinds), &Fault::kind, "The kind of fault."},
              {"sidecar", label, &Fault::sidecar, "The service in whose sidecar it is injected."},
              {"dependency", label, &Fault::dependency, "Whose calls it hits."},
              {"child", label, &Fault::child, "The supervised child that it hits."},
              {"zone", label, &Fault::zone, "Only the endpoints in this zone."},
              {"by", scalar("duration", parse_step), &Fault::by, "The delay, or the clock's step."},
              {"status", scalar("status", parse_failure_status), &Fault::status, "Of the error."},
              {"rate", pace, &Fault::bytes_per_second, "How fast the body comes."},
              {"share", part, &Fault::share, "The share of attempts that it hits."},
              {"endpoints", part, &Fault::endpoints, "The share of endpoints that it hits."},
              {"requests", requests, &Fault::requests, "The requests that it hits."},
          }};
}

bool fault_takes(const Fault& fault, std::string_view key) {
  if (key == "share" || key == "endpoints" || key == "requests" || key == "zone")
    return fault.hits_attempts();
  if (key == "status") return fault.kind == Fault::Kind::error;
  return key.empty() || key == "inject" || key == "sidecar" ||
         std::ranges::count(fault_forms.at(std::to_underlying(fault.kind)).needs, key) > 0;
}

std::string part_of(double share) {
  if (share >= 1) return {};
  std::ostringstream text;
  text << 100 * share << "% of ";
  return text.str();
}

}  // namespace

std::string_view Fault::kind_name() const { return fault_forms.at(std::to_underlying(kind)).name; }

bool read_fault(const Field& field, Fault& fault) {
  static const Table<Fault> table = fault_keys();
  Lines lines;
  if (!table.read(field, fault, lines)) return false;
  if (!lines.contains("inject")) field.refuse("has an entry without `inject`; add it, as in `inject: delay`");
  if (!lines.contains("inject") || lines.at("inject") == unreadable) return false;

  const std::string kind = "the fault " + shown(fault.kind_name());
  for (const std::string_view key : fault_forms.at(std::to_underlying(fault.kind)).needs) {
    if (!key.empty() && !lines.contains(key)) field.report->add(field.line, kind + " needs " + shown(key));
  }
  for (const auto& [key, line] : lines) {
    if (line != unreadable && !fault_takes(fault, key))
      field.report->add(line, kind + " takes no " + shown(key) + "; remove it");
  }
  if (fault.kind == Fault::Kind::delay && fault.by < Duration::zero())
    field.find("by")->refuse("cannot be negative in a delay");
  if (fault.kind == Fault::Kind::clock_step && fault.by % std::chrono::seconds{1} != Duration::zero())
    field.find("by")->refuse("must be whole seconds in a step of the clock");
  return true;
}

Kind<Duration> lease_kind() {
  using namespace std::chrono_literals;
  return only_if(
      duration(), [](Duration span) { return span >= 500ms && span <= 1min; }, "must be from 500ms to 1m");
}

std::string to_string(const Fault& fault) {
  std::string text{fault.kind_name()};
  if (fault.by != Duration::zero())
    text += (fault.by < Duration::zero() ? " by -" : " by ") + duration_text(std::chrono::abs(fault.by));
  if (fault.kind == Fault::Kind::error) text += " " + std::to_string(fault.status);
  if (fault.bytes_per_second > 0) text += " at " + std::to_string(fault.bytes_per_second) + "B/s";
  if (!fault.hits_attempts()) return fault.target().empty() ? text : text + " of " + fault.target();

  constexpr auto requests = std::to_array<std::string_view>({"reads", "writes", "requests"});
  text +=
      " in " + part_of(fault.share) + "the " + std::string{requests.at(std::to_underlying(fault.requests))};
  text += " to " + part_of(fault.endpoints) + fault.dependency;
  return fault.zone.empty() ? text : text + " in " + fault.zone;
}

}  // namespace ballast::config

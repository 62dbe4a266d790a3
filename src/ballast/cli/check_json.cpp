#include <boost/json.hpp>

#include "ballast/cli/check_report.hpp"
#include "ballast/config/text.hpp"

namespace ballast::cli {
namespace check_document {
namespace {

namespace json = boost::json;
using namespace tools::check;

json::value seconds_or_null(Duration span) {
  return span == forever ? json::value{} : json::value(in_seconds(span));
}
json::value text_or_null(const std::string& text) { return text.empty() ? json::value{} : json::value(text); }

json::object place_of(const Hop& hop, int line) {
  return {{"file", config::visible(hop.service->path)},
          {"line", line},
          {"service", hop.service->file.service},
          {"dependency", hop.dependency->name}};
}

json::object described(const Finding& finding) {
  json::object object = place_of(*finding.hop, finding.line);
  object["route"] = text_or_null(finding.level->match);
  object["name"] = name_of(finding.kind);
  object["reason"] = finding.reason;
  object["mend"] = finding.mend;
  if (finding.waiver != nullptr) {
    object["waiver"] =
        json::object{{"line", finding.waiver->line}, {"reason", text_or_null(finding.waiver->reason)}};
  }
  return object;
}

json::object described(const Factors& factors) {
  return {{"propagated", factors.with_propagation}, {"unpropagated", factors.without_propagation}};
}

json::object described(const Level& level) {
  return {{"match", text_or_null(level.match)},
          {"timeout_seconds", seconds_or_null(level.timeout())},
          {"attempts", level.attempts()},
          {"attempt_timeout_seconds", seconds_or_null(level.attempt_timeout())},
          {"backoff_seconds", seconds_or_null(level.backoff_time())}};
}

json::object described(const Path& path) {
  json::object object = described(path.worst);
  object["budgeted"] = path.budgeted;
  const auto names = names_along(path.hops);
  object["path"] = json::array(names.begin(), names.end());
  return object;
}

json::object described(const Proposal& proposal) {
  json::object object = place_of(*proposal.hop, proposal.level->line_among({}));
  object["route"] = text_or_null(proposal.level->match);
  json::object& keys = object["seconds"].emplace_object();
  for (const auto& [key, value] : proposal.keys) keys[key] = in_seconds(value);
  return object;
}

template <class Item>
json::array each_described(const std::vector<Item>& items) {
  json::array array;
  for (const Item& item : items) array.emplace_back(described(item));
  return array;
}

json::array hops_of(const Checked& checked) {
  json::array hops;
  for (const Hop& hop : checked.system->hops) {
    json::object object = place_of(hop, hop.dependency->lines.at(""));
    object["joined"] = hop.edge != nullptr && hop.edge->callee.has_value();
    object["within_seconds"] = seconds_or_null(checked.verdict.limits[hop.from].time);
    object["amplification"] = described(checked.verdict.amplification.at_hop[hop.index]);
    object["routes"] = each_described(hop.levels);
    hops.emplace_back(std::move(object));
  }
  return hops;
}

}  // namespace
}  // namespace check_document

std::string check_json(const Checked& checked) {
  using check_document::each_described;
  boost::json::array open;
  boost::json::array waived;
  for (const auto& finding : checked.verdict.findings)
    (finding.waiver == nullptr ? open : waived).emplace_back(check_document::described(finding));
  boost::json::object document{{"findings", std::move(open)},
                               {"waived", std::move(waived)},
                               {"hops", check_document::hops_of(checked)},
                               {"path_count", checked.verdict.amplification.path_count},
                               {"paths", each_described(checked.verdict.amplification.paths)}};
  if (checked.target) document["proposals"] = each_described(checked.proposals);
  return boost::json::serialize(document) + "\n";
}

}  // namespace ballast::cli

#include "ballast/cli/check_report.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ballast/cli/table.hpp"
#include "ballast/config/quantities.hpp"

namespace ballast::cli {
namespace check_text {
namespace {

using namespace tools::check;
using config::duration_text;
using config::visible;

/// The last column leans left, and is not padded.
std::string with_remarks(std::vector<Row> rows, std::size_t text_columns) {
  std::vector<std::string> remarks;
  for (Row& row : rows) {
    remarks.push_back(std::move(row.back()));
    row.pop_back();
  }
  const std::string table = tabulate(rows, text_columns);
  std::string text;
  for (std::string_view rest = table; const std::string& remark : remarks) {
    const std::string line = std::string{rest.substr(0, rest.find('\n'))} + "  " + remark;
    rest.remove_prefix(rest.find('\n') + 1);
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string subject_of(const Hop& hop, const Level& level) {
  return hop.name() + (level.match.empty() ? "" : " (" + visible(level.match) + ")");
}

std::string attempts_of(const Level& level) {
  if (!level.retries()) return "";
  const bool is_bounded = level.attempt_timeout() != forever;
  return fmt::format("{} attempts{}, up to {} of backoff", level.attempts(),
                     is_bounded ? " of " + duration_text(level.attempt_timeout()) : "",
                     duration_text(level.backoff_time()));
}

/// Each service's calls are shown once, however many paths lead to it.
class BudgetTree {
 public:
  explicit BudgetTree(const Checked& checked)
      : system_{checked.system}, limits_{checked.verdict.limits}, shown_(system_->junctions.size()) {
    for (std::size_t junction = 0; junction < shown_.size(); ++junction) {
      if (shown_[junction] || system_->junctions[junction].out.empty()) continue;
      const bool is_entry = system_->junctions[junction].is_entry;
      rows_.push_back(
          {visible(system_->service_at(junction).file.service), "", "", is_entry ? "" : "continued"});
      add_junction(junction, "", 1);
    }
  }

  [[nodiscard]] std::string text() const { return with_remarks(rows_, 1); }

 private:
  /// A longer chain goes on in a tree of its own.
  static constexpr std::size_t deepest = 12;

  void add_junction(std::size_t junction, const std::string& indent, std::size_t depth) {
    shown_[junction] = true;
    const auto& hops = system_->junctions[junction].out;
    for (const Hop* hop : hops) {
      const bool is_last = hop == hops.back();
      const bool opens = hop->to && !shown_[*hop->to] && depth < deepest;
      const std::string inner = indent + (is_last ? "   " : "│  ");
      add_hop(*hop, indent + (is_last ? "└─ " : "├─ "), opens);
      add_routes(*hop, inner + (opens ? "│ " : "  "));
      if (opens) add_junction(*hop->to, inner, depth + 1);
    }
  }

  void add_hop(const Hop& hop, const std::string& branch, bool opens) {
    const Level& level = hop.levels.front();
    std::vector<std::string> remarks{attempts_of(level)};
    if (hop.dependency->criticality == config::Criticality::weak) remarks.emplace_back("weak");
    if (hop.to && !opens) remarks.emplace_back(shown_[*hop.to] ? "see above" : "see below");
    if (hop.edge != nullptr && hop.edge->closes_cycle) remarks.emplace_back("closes a cycle");
    if (hop.edge != nullptr && !hop.edge->callee && system_->graph.services.size() > 1)
      remarks.emplace_back("no file");
    std::erase(remarks, "");
    const Duration outer = limits_[hop.from].time;
    rows_.push_back({branch + visible(hop.dependency->name), duration_text(level.timeout()),
                     outer == forever ? "" : duration_text(outer), fmt::to_string(fmt::join(remarks, "; "))});
  }

  /// Only those whose times differ.
  void add_routes(const Hop& hop, const std::string& indent) {
    const Level& first = hop.levels.front();
    for (const Level& level : hop.levels) {
      if (level.timeout() != first.timeout() || attempts_of(level) != attempts_of(first)) {
        rows_.push_back(
            {indent + visible(level.match), duration_text(level.timeout()), "", attempts_of(level)});
      }
    }
  }

  const System* system_;
  std::span<const Limit> limits_;
  std::vector<bool> shown_;
  std::vector<Row> rows_{{"BUDGET", "TIMEOUT", "WITHIN", ""}};
};

std::string paths_table(const Amplification& amplification) {
  std::vector<Row> rows{{"WORST-CASE AMPLIFICATION", "PROPAGATED", "UNPROPAGATED", "BUDGETED"}};
  for (const auto& [hops, worst, budgeted] : amplification.paths) {
    rows.push_back(
        {path_text(hops), times(worst.with_propagation), times(worst.without_propagation), times(budgeted)});
  }
  const bool is_whole = static_cast<double>(amplification.paths.size()) >= amplification.path_count;
  return tabulate(rows, 1) +
         (is_whole ? "" : fmt::format("These are the worst of {:.6g} paths.\n", amplification.path_count));
}

/// As flow YAML, ready to paste.
std::string keys_of(const Proposal& proposal) {
  std::string text;
  std::string_view open_stage;
  for (const auto& [key, value] : proposal.keys) {
    const std::size_t dot = key.find('.');
    const std::string_view stage = dot == std::string_view::npos ? "" : key.substr(0, dot);
    if (stage != open_stage && !open_stage.empty()) text += "}";
    if (!text.empty()) text += ", ";
    if (stage != open_stage) text += fmt::format("{}: {{", stage);
    text += fmt::format("{}: {}", key.substr(dot + 1), duration_text(value));
    open_stage = stage;
  }
  return open_stage.empty() ? text : text + "}";
}

std::string proposals_table(const Checked& checked) {
  std::vector<Row> rows{{"BUDGET FOR " + duration_text(*checked.target), "AT", "NOW", "PROPOSED"}};
  for (const Proposal& proposal : checked.proposals) {
    const auto& [hop, level, keys] = proposal;
    rows.push_back({subject_of(*hop, *level),
                    fmt::format("{}:{}", visible(hop->service->path), level->line_among({})),
                    duration_text(level->timeout()), keys_of(proposal)});
  }
  return with_remarks(rows, 2);
}

std::string finding_text(const Finding& finding) {
  const std::string head = fmt::format("{}:{}: {}: {}", visible(finding.hop->service->path), finding.line,
                                       name_of(finding.kind), subject_of(*finding.hop, *finding.level));
  if (finding.waiver == nullptr)
    return fmt::format("{}: {}\n  mend: {}\n", head, finding.reason, finding.mend);
  const std::string& reason = finding.waiver->reason;
  return fmt::format("{}: waived{}\n", head, reason.empty() ? "" : ": " + visible(reason));
}

std::string summary_of(const Checked& checked) {
  const std::size_t open = checked.verdict.unwaived();
  const std::size_t waived = checked.verdict.findings.size() - open;
  return fmt::format("{} in {}{}.{}\n", open == 0 ? "No findings" : counted(open, "finding"),
                     counted(checked.system->graph.services.size(), "service"),
                     waived == 0 ? "" : fmt::format("; {} waived", waived),
                     open == 0 ? "" : " To accept one, add `waive: {NAME: why}` to its dependency or route.");
}

}  // namespace
}  // namespace check_text

std::string check_report(const Checked& checked) {
  using namespace check_text;
  std::string text;
  if (!checked.system->hops.empty())
    text = BudgetTree{checked}.text() + "\n" + paths_table(checked.verdict.amplification) + "\n";
  if (!checked.proposals.empty()) text += proposals_table(checked) + "\n";
  for (const auto& finding : checked.verdict.findings) text += finding_text(finding);
  return text + (checked.verdict.findings.empty() ? "" : "\n") + summary_of(checked);
}

}  // namespace ballast::cli

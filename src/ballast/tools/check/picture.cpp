#include "ballast/tools/check/picture.hpp"

#include <map>
#include <set>

#include <fmt/format.h>

#include "ballast/config/quantities.hpp"

namespace ballast::tools::check {
namespace {

constexpr std::string_view ink = "#24364b";
constexpr std::string_view faint = "#64748b";
constexpr std::string_view alarm = "#c0262d";
constexpr std::size_t longest_label = 60;

constexpr std::string_view preamble = R"(digraph calls {{
  graph [rankdir=LR, nodesep=0.45, ranksep=0.55, pad=0.3];
  node [shape=box, style="rounded,filled", fillcolor="#eaf1f8", color="{0}", fontcolor="{0}", fontname="Helvetica", fontsize=13, margin="0.2,0.12"];
  edge [color="{0}", fontcolor="{0}", fontname="Helvetica", fontsize=10, arrowsize=0.8];
)";

/// For an HTML-like label, in which Graphviz also reads a backslash.
std::string as_label(std::string_view text) {
  std::string label;
  for (const char letter : config::visible(text, longest_label)) {
    switch (letter) {
      case '&': label += "&amp;"; break;
      case '<': label += "&lt;"; break;
      case '>': label += "&gt;"; break;
      case ']': label += "&#93;"; break;
      case '\\': label += "\\\\"; break;
      default: label += letter;
    }
  }
  return label;
}

std::string small_line(std::string_view text, std::string_view colour = faint) {
  return fmt::format(R"(<br/><font point-size="10" color="{}">{}</font>)", colour, text);
}

class Painter {
 public:
  Painter(const System& system, const Verdict& verdict) : system_{&system}, verdict_{&verdict} {
    for (const Finding& finding : verdict.findings) {
      if (finding.waiver == nullptr) faults_[finding.hop].insert(finding.kind);
    }
  }

  std::string paint() && {
    for (std::size_t service = 0; service < system_->graph.services.size(); ++service) paint_service(service);
    for (const Hop* hop : system_->edge_hops) paint_call(*hop);
    return fmt::format(preamble, ink) + body_ + "}\n";
  }

 private:
  void paint_service(std::size_t service) {
    const Hop* const inbound = system_->inbound_of(service);
    std::string label = as_label(system_->graph.services[service].file.service);
    if (inbound != nullptr) label += small_line("inbound " + timing_of(*inbound)) + fault_lines(inbound);
    body_ += fmt::format("  s{} [label=<{}>{}];\n", service, label, fault_style(inbound));
  }

  void paint_call(const Hop& hop) {
    const std::string target =
        hop.edge->callee ? fmt::format("s{}", *hop.edge->callee) : stranger(hop.called());
    const auto [with, without] = verdict_->amplification.at_hop[hop.index];
    std::string label = timing_of(hop);
    if (hop.called() != hop.dependency->name) label += small_line("as " + as_label(hop.dependency->name));
    if (without > 1) {
      label += small_line("load " + times(with) +
                          (without > with ? ", or " + times(without) + " unpropagated" : ""));
    }
    for (const auto* other : config::fallback_dependencies(*hop.dependency))
      label += small_line("else " + as_label(other->name));
    const bool is_weak = hop.dependency->criticality == config::Criticality::weak;
    body_ += fmt::format("  s{} -> {} [label=<{}>{}{}];\n", hop.edge->caller, target,
                         label + fault_lines(&hop), is_weak ? ", style=dashed" : "", fault_style(&hop));
  }

  /// The node of a dependency that no file describes.
  std::string stranger(std::string_view name) {
    const auto [known, fresh] = strangers_.emplace(name, fmt::format("x{}", strangers_.size()));
    if (fresh) {
      body_ += fmt::format("  {} [label=<{}>, fillcolor=white, color=\"{}\"];\n", known->second,
                           as_label(name), faint);
    }
    return known->second;
  }

  static std::string timing_of(const Hop& hop) {
    const Level& level = hop.levels.front();
    const std::string timeout =
        level.timeout() == forever ? "no timeout" : config::duration_text(level.timeout());
    return level.retries() ? fmt::format("{}, {} attempts", timeout, level.attempts()) : timeout;
  }

  std::string fault_lines(const Hop* hop) {
    std::string lines;
    for (const Kind kind : faults_[hop]) lines += small_line(name_of(kind), alarm);
    return lines;
  }

  std::string fault_style(const Hop* hop) {
    return faults_[hop].empty() ? "" : fmt::format(", color=\"{}\", penwidth=1.8", alarm);
  }

  const System* system_;
  const Verdict* verdict_;
  std::map<const Hop*, std::set<Kind>> faults_;
  std::map<std::string_view, std::string> strangers_;
  std::string body_;
};

}  // namespace

std::string picture_of(const System& system, const Verdict& verdict) {
  return Painter{system, verdict}.paint();
}

}  // namespace ballast::tools::check

#include "ballast/tools/drill/plan.hpp"

#include <algorithm>

#include "ballast/tools/drill/keys.hpp"
#include "ballast/tools/simulate/scenario/kinds.hpp"

namespace ballast::tools::drill {
namespace {

using config::shown;

/// Fills in what depends on other keys, and reports what does not fit together.
class Joiner {
 public:
  Joiner(Plan& plan, const config::Field& top) : plan_{plan}, top_{top}, report_{*top.report} {}

  void join() {
    if (const auto watch = top_.find("watch")) {
      if (!plan_.watch.contains('/')) watch->refuse("must be SERVICE/DEPENDENCY, as in gateway/orders");
      check_sidecar(sidecar_of(plan_.watch), watch->line);
    } else if (plan_.loads.empty()) {
      return top_.refuse("needs `load`, to send requests, or `watch`, to judge by real traffic");
    }
    settle(plan_.steady.expect, false);
    for (const Expectation& expectation : plan_.steady.expect) {
      if (expectation.bounds.is_relative())
        report_.add(expectation.line, "the steady state cannot be compared with itself; write an amount");
    }
    settle(plan_.abort_unless, false);
    settle(plan_.expect, true);
    const std::vector<config::Field> listed = top_.find("stages")->items();
    for (std::size_t index = 0; index < plan_.stages.size(); ++index)
      settle(plan_.stages[index], listed[index].line);
  }

 private:
  void settle(Stage& stage, int line) {
    settle(stage.expect, true);
    stage.expect.insert(stage.expect.begin(), plan_.expect.begin(), plan_.expect.end());
    if (stage.expect.empty())
      report_.add(line, shown(stage.name) + " tests nothing; add `expect` to it, or at the top level");
    if (stage.load != 1 && plan_.loads.empty())
      report_.add(line, shown(stage.name) + " multiplies the load, and the drill has no `load`");
    for (auto& [fault, words, its_line] : stage.faults) {
      if (!fault.sidecar.empty()) {
        check_sidecar(fault.sidecar, its_line);
      } else if (plan_.sidecars.size() == 1) {
        words.emplace_back("sidecar", fault.sidecar = plan_.sidecars.begin()->first);
      } else {
        report_.add(its_line, "the fault needs `sidecar`, since the drill has several");
      }
    }
  }

  void settle(Expectations& expectations, bool is_of_a_stage) {
    for (auto& [subject, figure, bounds, line] : expectations) {
      if (subject.empty()) {
        subject = plan_.watch;
      } else if (subject != own_load || plan_.loads.empty()) {
        check_sidecar(sidecar_of(subject), line);
      }
      const std::string name = shown(kind_of(figure).name);
      const bool is_sidecar = subject != own_load && !subject.contains('/');
      if (figure == Figure::memory && !is_sidecar) {
        report_.add(line, name + " is a sidecar's; write it in an entry with `of: SERVICE`");
      } else if (figure != Figure::memory &&
                 (is_sidecar || (figure >= Figure::amplification && subject == own_load))) {
        report_.add(line,
                    name + " is a dependency's here; write it in an entry with `of: SERVICE/DEPENDENCY`");
      } else if (figure == Figure::breaker_opens && !is_of_a_stage) {
        report_.add(line, name + " is counted from the start of a stage; expect it there");
      }
    }
  }

  void check_sidecar(std::string_view name, int line) {
    if (plan_.sidecars.contains(std::string{name})) return;
    std::vector<std::string_view> names;
    names.reserve(plan_.sidecars.size());
    for (const auto& [service, address] : plan_.sidecars) names.emplace_back(service);
    report_.add(line, shown(name) + " is not among `sidecars`; " + config::suggestion(name, names));
  }

  Plan& plan_;
  const config::Field& top_;
  config::Report& report_;
};

}  // namespace

std::map<std::string, int> Plan::subjects() const {
  std::map<std::string, int> all;
  const auto add = [&](const Expectations& expectations) {
    for (const Expectation& expectation : expectations) all.emplace(expectation.subject, expectation.line);
  };
  add(steady.expect);
  add(abort_unless);
  for (const Stage& stage : stages) {
    add(stage.expect);
    for (const auto& [fault, words, line] : stage.faults) {
      if (!fault.dependency.empty()) all.emplace(fault.sidecar + "/" + fault.dependency, line);
    }
  }
  if (!loads.empty()) all.emplace(own_load, 1);
  return all;
}

Loaded parse(std::string_view text, std::string_view name) {
  config::Report report{name};
  Plan plan{.file = std::string{name}, .title = config::visible(std::filesystem::path{name}.stem().string())};
  if (const config::ValuePtr root =
          config::read_document(text, report, "`sidecars`, `steady` and `stages`")) {
    const config::Field top{.node = root.get(), .key = "", .line = root->line, .report = &report};
    if (top.find("service")) {
      top.refuse("is a sidecar's, and not a drill; write one that has `sidecars`, `steady` and `stages`");
    } else {
      simulate::read_mapping(plan_keys(), top, plan, {"sidecars", "steady", "abort_unless", "stages"});
    }
    if (report.empty()) Joiner{plan, top}.join();
  }
  if (report.empty()) return plan;
  return std::unexpected{report.sorted()};
}

Loaded load(const std::filesystem::path& path) {
  const auto text = config::read_text(path);
  if (!text) return std::unexpected{std::vector{text.error()}};
  return parse(*text, path.string());
}

}  // namespace ballast::tools::drill

#include "ballast/tools/simulate/scenario.hpp"

#include "ballast/tools/simulate/scenario/parts.hpp"
#include "ballast/tools/simulate/scenario/sidecars.hpp"

namespace ballast::tools::simulate {
namespace {

constexpr std::size_t most_variants = 16;
constexpr std::size_t most_policies = 1000;

/// The top level of a file.
struct Top {
  std::string title{};
  std::string about{};
  std::uint32_t seed = 1;
  Setting setting{.windows = {{.name = std::string{whole_run}}}};
};

bool read_policies(const Field& field, Setting& setting) {
  for (const Field& entry : named_entries(field, most_policies)) {
    if (!entry.expect_mapping() || entry.node->entries.empty()) continue;
    setting.policies.push_back(
        {.key = entry.key, .line = entry.line, .value = std::make_shared<const config::Value>(*entry.node)});
  }
  return true;
}

Table<Setting> variant_keys() {
  using S = Setting;
  const auto network = config::only_if(
      config::duration(), [](Duration span) { return span <= std::chrono::minutes{1}; },
      "must be at most 1m");
  return {in_a_scenario,
          {
              {"sidecars", config::inheriting<S>("files"), "The sidecars' files, by path or in place."},
              {"policies", config::compound("policies", read_policies), "Changes to those files."},
              {"services", config::compound("services", read_services), "How the services behave."},
              {"network", network, &S::network, "The time from one host to another."},
              {"load", config::compound("loads", read_loads), "The users' requests."},
              {"timeline", config::compound("changes", read_timeline), "Faults, and changes of the load."},
              {"expect", config::compound("expectations", read_expectations), "What must hold."},
          }};
}

Table<Top> top_keys() {
  using S = Setting;
  const auto length = config::only_if(
      config::duration(),
      [](Duration span) { return span >= std::chrono::milliseconds{1} && span <= std::chrono::days{365}; },
      "must be from 1ms to 365d");
  const Table<S> common{in_a_scenario,
                        {
                            {"duration", length, &S::duration, "How long requests arrive."},
                            {"warm_up", config::duration(), &S::warm_up, "The start, which is not counted."},
                            {"slow_after", config::duration(), &S::slow_after, "When a request is slow."},
                            {"windows", config::compound("windows", read_windows), "Parts to measure alone."},
                        }};
  return Table<Top>{in_a_scenario,
                    {
                        {"title", name_kind(), &Top::title, "The report's heading."},
                        {"about", config::scalar("text", config::parse_text), &Top::about, "What it shows."},
                        {"seed", config::count(), &Top::seed, "Decides all that is left to chance."},
                        {"variants", config::inheriting<Top>("variants"), "Settings to compare."},
                    }}
      .with(&Top::setting, variant_keys().plus(common));
}

class ScenarioReader {
 public:
  explicit ScenarioReader(std::string_view name) : path_{name}, report_{name} {}

  Loaded read(std::string_view text) {
    Scenario scenario;
    if (const config::ValuePtr root = config::read_document(text, report_, "`sidecars` and `load`"))
      scenario = read_top({.node = root.get(), .key = "", .line = root->line, .report = &report_});
    if (is_sound()) return scenario;
    std::vector<config::Problem> problems = report_.sorted();
    problems.insert(problems.end(), elsewhere_.begin(), elsewhere_.end());
    return std::unexpected{std::move(problems)};
  }

 private:
  [[nodiscard]] bool is_sound() const { return report_.empty() && elsewhere_.empty(); }

  Scenario read_top(const Field& root) {
    if (root.find("service") && !root.find("sidecars")) {
      root.refuse("is a sidecar's, and not a scenario; write one that has " +
                  shown("sidecars: [" + path_.filename().string() + "]") + " and a `load`");
      return {};
    }
    static const Table<Top> table = top_keys();
    Top top{.title = config::visible(path_.stem().string())};
    if (!read_mapping(table, root, top)) return {};
    take_sidecars(root, top.setting);

    Scenario scenario{.title = top.title, .about = top.about, .seed = top.seed};
    for (Setting& setting : read_variants(root, top.setting)) {
      if (!is_sound()) break;
      if (setting.loads.empty()) root.refuse("lacks `load`; add it, as in `load: {to: orders, rate: 100/s}`");
      if (setting.warm_up >= setting.duration)
        root.find("warm_up")->refuse("must be shorter than `duration`");
      if (auto graph = join_sidecars(setting, report_))
        scenario.variants.push_back(make_plan(std::move(setting), std::move(*graph), report_));
    }
    return scenario;
  }

  std::vector<Setting> read_variants(const Field& root, const Setting& common) {
    static const Table<Setting> table = variant_keys();
    std::vector<Setting> settings;
    if (const auto variants = root.find("variants")) {
      for (const Field& entry : named_entries(*variants, most_variants)) {
        Setting& setting = settings.emplace_back(common);
        setting.name = entry.key;
        if (read_mapping(table, entry, setting)) take_sidecars(entry, setting);
      }
    }
    if (settings.empty()) settings.push_back(common);
    return settings;
  }

  void take_sidecars(const Field& mapping, Setting& setting) {
    if (const auto field = mapping.find("sidecars"))
      setting.sidecars = read_sidecars(*field, path_.parent_path(), elsewhere_);
  }

  std::filesystem::path path_;
  config::Report report_;
  /// Those of the files that it names.
  std::vector<config::Problem> elsewhere_;
};

}  // namespace

Loaded parse(std::string_view text, std::string_view name) { return ScenarioReader{name}.read(text); }

Loaded load(const std::filesystem::path& path) {
  const auto text = config::read_text(path);
  if (!text) return std::unexpected{std::vector{text.error()}};
  return parse(*text, path.string());
}

}  // namespace ballast::tools::simulate

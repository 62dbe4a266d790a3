#include "ballast/cli/detect.hpp"

#include <iostream>

#include <boost/json.hpp>

#include "ballast/cli/commands.hpp"
#include "ballast/cli/detect_report.hpp"
#include "ballast/cli/text_file.hpp"
#include "ballast/config/quantities.hpp"
#include "ballast/tools/detect/advice.hpp"
#include "ballast/tools/detect/trace.hpp"

namespace ballast::cli {
namespace detection {
namespace {

namespace json = boost::json;
using namespace tools::detect;

constexpr std::size_t largest_trace = std::size_t{256} << 20U;

/// Leaves `span` alone if the option is not given. Complains and gives false if it is no duration.
bool read_span(std::string_view option, const std::optional<std::string>& text,
               std::optional<Duration>& span) {
  if (!text) return true;
  auto parsed = config::parse_duration(*text);
  if (parsed && *parsed == Duration::zero()) parsed = std::unexpected{"it must be longer than zero"};
  if (parsed) {
    span = *parsed;
  } else {
    complain(std::string{option} + " cannot be " + config::shown(*text) + ": " + parsed.error());
  }
  return parsed.has_value();
}

std::optional<Trace> trace_or_complain(const std::string& path, const TraceHints& hints) {
  const auto text = read_text(path, largest_trace);
  if (!text) {
    std::cerr << to_string(config::Problem{.file = path, .message = text.error()}) << '\n';
    return std::nullopt;
  }
  auto trace = parse_trace(*text, path, hints);
  if (trace) return std::move(*trace);
  for (const config::Problem& problem : trace.error()) std::cerr << to_string(problem) << '\n';
  return std::nullopt;
}

json::value seconds(std::optional<Duration> span) { return span ? json::value(in_seconds(*span)) : nullptr; }

json::value describe(const Trial& trial, const Goal& goal) {
  const auto* const fixed = std::get_if<FixedSettings>(&trial.settings);
  const Quality& quality = trial.quality;
  return {{"detector", fixed != nullptr ? "fixed" : "phi"},
          {"threshold", fixed != nullptr ? fixed->missed : std::get<PhiSettings>(trial.settings).threshold},
          {"detection_seconds", seconds(quality.mean_detection)},
          {"worst_detection_seconds", seconds(quality.worst_detection)},
          {"mistakes", quality.mistakes},
          {"between_mistakes_seconds", seconds(quality.between_mistakes)},
          {"mistake_duration_seconds", seconds(quality.mistake_duration)},
          {"meets_goal", goal.is_met_by(quality)}};
}

json::value findings(const Trace& trace, Duration interval, Duration outage, const Goal& goal) {
  const std::vector<Trial> trials = survey(trace.gaps, interval, outage);
  json::array results;
  for (const Trial& trial : trials) results.push_back(describe(trial, goal));
  const Trial* const best = recommend(trials, goal);
  std::optional<Duration> to_excuse = likely_outage(trace.gaps, trace.usual_gap, outage);
  if (to_excuse && best == nullptr && recommend(survey(trace.gaps, interval, *to_excuse), goal) == nullptr)
    to_excuse.reset();  // it would not help
  return {{"heartbeats", trace.gaps.size() + 1},
          {"length_seconds", seconds(trace.length)},
          {"interval_seconds", seconds(interval)},
          {"usual_gap_seconds", seconds(trace.usual_gap)},
          {"likely_outage_seconds", seconds(to_excuse)},
          {"guessed_unit_seconds", seconds(trace.guessed_unit)},
          {"longest_gap_seconds", seconds(trace.longest_gap)},
          {"longest_gap_line", trace.longest_gap_line},
          {"outages", std::ranges::count_if(trace.gaps, [outage](Duration gap) { return gap >= outage; })},
          {"results", std::move(results)},
          {"goal",
           {{"detect_in_seconds", seconds(goal.detect_in)},
            {"mistake_every_seconds", seconds(goal.mistake_every)},
            {"length_needed_seconds", seconds(length_to_prove(goal))},
            {"trace_is_long_enough", trace.length >= length_to_prove(goal)}}},
          {"recommended", best != nullptr ? describe(*best, goal) : nullptr}};
}

}  // namespace
}  // namespace detection

int detect(DetectOptions options) {
  using namespace detection;
  if (!options.detect_in && !options.mistake_every)
    options.mistake_every = DetectOptions::usual_mistake_every;
  if (options.unit) options.unit->insert(0, "1");
  TraceHints hints{.column = options.column};
  Goal goal;
  std::optional<Duration> interval;
  std::optional<Duration> outage;
  if (!read_span("--unit", options.unit, hints.unit) ||
      !read_span("--interval", options.interval, interval) ||
      !read_span("--outage", options.outage, outage) ||
      !read_span("--detect-in", options.detect_in, goal.detect_in) ||
      !read_span("--mistake-every", options.mistake_every, goal.mistake_every)) {
    return exit_misuse;
  }

  const std::optional<Trace> trace = trace_or_complain(options.trace, hints);
  if (!trace) return exit_misuse;
  if (outage && *outage <= trace->usual_gap) {
    complain("--outage must be longer than the usual gap between these heartbeats");
    return exit_misuse;
  }
  const boost::json::value found =
      findings(*trace, interval.value_or(trace->usual_gap), outage.value_or(forever), goal);
  print(options.json ? boost::json::serialize(found) + '\n' : detect_report(found));
  return found.at("recommended").is_null() ? exit_failure : exit_fine;
}

}  // namespace ballast::cli

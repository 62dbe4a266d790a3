#include "ballast/tools/detect/trace.hpp"

#include <algorithm>
#include <cmath>

#include "ballast/tools/detect/layout.hpp"

namespace ballast::tools::detect {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_bad_lines = 10;
constexpr double day = 86'400;
constexpr double longest_trace = 36'500 * day;

/// Removes the first line, whichever of the three ends it has.
std::string_view pop_line(std::string_view& text) {
  const auto* const end =
      std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; });
  const std::string_view line{text.begin(), end};
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

/// Blank lines, comments, and the line in which a spreadsheet names its separator.
bool says_nothing(std::string_view line) {
  const std::size_t start = line.find_first_not_of(" \t,;\"");
  return start == std::string_view::npos || line[start] == '#' || line.starts_with("sep=");
}

/// Unix times are a thousand times apart in each unit. Anything smaller is taken for seconds.
Duration unit_by_size(double number) {
  if (number >= 1e17) return 1ns;
  if (number >= 1e14) return 1us;
  return number >= 1e11 ? 1ms : 1s;
}

class TraceReader {
 public:
  TraceReader(std::string_view name, const TraceHints& hints) : name_{name}, hints_{hints} {}

  std::expected<Trace, std::vector<config::Problem>> read(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    for (int number = 1; !text.empty() && problems_.size() < most_bad_lines; ++number) {
      const std::string_view line = pop_line(text);
      if (!says_nothing(line) && !take(line, number)) break;
    }
    if (problems_.empty()) find_gaps();
    if (problems_.empty()) sum_up();
    if (!problems_.empty()) return std::unexpected{std::move(problems_)};
    return std::move(trace_);
  }

 private:
  struct Beat {
    double seconds;
    int line;
  };

  /// False if no further line can be read.
  bool take(std::string_view line, int number) {
    if (!layout_) {
      auto layout = layout_of(line, hints_.column);
      if (!layout) {
        refuse(number, std::move(layout.error()));
        return false;
      }
      layout_ = *layout;
      if (layout_->has_heading) return true;
    }
    if (const std::optional<Moment> moment = layout_->moment_in(line); !moment) {
      refuse(number, not_a_time(layout_->field_in(line)));
    } else if (!fits(*moment)) {
      refuse(number, config::shown(layout_->field_in(line)) +
                         " is not written like the times before it; use one form throughout");
    } else {
      if (moment->value != 0) form_ = moment->form;
      beats_.push_back({.seconds = seconds_at(*moment), .line = number});
    }
    return true;
  }

  /// A zero needs no unit, so it fits with any form.
  [[nodiscard]] bool fits(const Moment& moment) const {
    return !form_ || moment.form == *form_ || moment.value == 0;
  }

  double seconds_at(const Moment& moment) {
    if (moment.form == Moment::Form::time_of_day && !beats_.empty()) {
      // It lies on whichever day brings it nearest to the one before.
      return moment.value + (day * std::round((beats_.back().seconds - moment.value) / day));
    }
    if (moment.form != Moment::Form::number) return moment.value;
    if (!unit_) unit_ = hints_.unit ? hints_.unit : layout_->unit;
    if (!unit_) unit_ = trace_.guessed_unit = unit_by_size(moment.value);
    return moment.value * in_seconds(*unit_);
  }

  void find_gaps() {
    // Many tools list the newest first.
    if (std::ranges::is_sorted(beats_, std::greater{}, &Beat::seconds)) std::ranges::reverse(beats_);
    for (std::size_t i = 1; i < beats_.size() && problems_.size() < most_bad_lines; ++i) {
      const auto [seconds, line] = beats_[i];
      if (seconds < beats_[i - 1].seconds) {
        refuse(line, "this time is before that of line " + std::to_string(beats_[i - 1].line) +
                         "; list when one peer's heartbeats arrived, in order and by one clock");
      } else if (seconds - beats_.front().seconds > longest_trace) {
        return refuse(line, "this time is over 100 years after the first; mend it, or give the --unit");
      }
      // Rounded to what a double holds of a Unix time, so that equal gaps come out equal.
      const Duration gap = std::chrono::round<std::chrono::microseconds>(
          std::chrono::duration<double>{std::clamp(seconds - beats_[i - 1].seconds, 0.0, longest_trace)});
      trace_.gaps.push_back(gap);
      if (gap <= trace_.longest_gap) continue;
      trace_.longest_gap = gap;
      trace_.longest_gap_line = line;
    }
  }

  void sum_up() {
    std::vector<Duration> gaps = trace_.gaps;
    std::erase(gaps, Duration::zero());
    if (gaps.size() < 2) return refuse(1, "a trace needs at least three different times, one on each line");
    const auto middle = gaps.begin() + ((std::ssize(gaps) - 1) / 2);
    std::ranges::nth_element(gaps, middle);
    trace_.usual_gap = *middle;
    for (const Duration gap : gaps) trace_.length += gap;
  }

  void refuse(int line, std::string message) {
    problems_.push_back({.file = std::string{name_}, .line = line, .message = std::move(message)});
  }

  std::string_view name_;
  const TraceHints& hints_;
  std::optional<Layout> layout_;
  std::optional<Moment::Form> form_;
  std::optional<Duration> unit_;
  std::vector<Beat> beats_;
  Trace trace_;
  std::vector<config::Problem> problems_;
};

}  // namespace

std::expected<Trace, std::vector<config::Problem>> parse_trace(std::string_view text, std::string_view name,
                                                               const TraceHints& hints) {
  return TraceReader{name, hints}.read(text);
}

}  // namespace ballast::tools::detect

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

// The report of an experiment, apart from how it is shown. All its strings are plain text.

namespace ballast::tools::report {

/// Something that was expected beforehand, and what was found.
struct Verdict {
  bool holds = false;
  std::string subject{};
  std::string expected{};
  std::string found{};
};

struct Table {
  std::string title{};
  /// The first is the headings, and all are equally long.
  std::vector<std::vector<std::string>> rows{};
  /// The columns after these hold figures.
  std::size_t text_columns = 1;
};

struct Point {
  double second = 0;
  /// Without a value, the line has a gap.
  std::optional<double> value{};
};

/// Lines of the same name have the same colour in every chart.
struct Line {
  std::string name{};
  std::vector<Point> points{};
  /// It is there to compare the others with, and is drawn faintly.
  bool is_reference = false;
};

struct Chart {
  std::string title{};
  std::string unit{};
  std::vector<Line> lines{};
};

/// Something that was done, in seconds from the start. Every chart shades its span.
struct Period {
  double from = 0;
  double to = 0;
  std::string what{};
};

struct Page {
  /// Such as "Simulation".
  std::string kind{};
  std::string title{};
  std::string about{};
  /// Short, such as "seed 1".
  std::vector<std::string> facts{};
  /// What matters most, shown before the charts.
  Table summary{};
  std::vector<Verdict> verdicts{};
  std::vector<Period> periods{};
  std::vector<Chart> charts{};
  std::vector<Table> details{};
  std::vector<std::string> notes{};
};

/// Such as "All 3 expectations hold". Empty if there are none.
[[nodiscard]] std::string conclusion_of(const Page& page);

/// Such as "10 s to 20 s".
[[nodiscard]] std::string span_of(const Period& period);

}  // namespace ballast::tools::report

#include "ballast/cli/page.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ballast/cli/table.hpp"
#include "ballast/config/text.hpp"

namespace ballast::cli {
namespace {

/// After a blank line; or nothing, if there are only headings.
std::string paragraph_of(tools::report::Table table) {
  if (table.rows.size() < 2) return {};
  for (std::string& heading : table.rows.front()) heading = config::upper_case(heading);
  return '\n' + tabulate(table.rows, table.text_columns);
}

}  // namespace

std::string page_text(const tools::report::Page& page) {
  std::string text = fmt::format("{} ({})\n", page.title, fmt::join(page.facts, ", "));
  for (const auto& period : page.periods) text += fmt::format("  {}  {}\n", span_of(period), period.what);
  text += paragraph_of(page.summary);
  for (const auto& table : page.details) text += paragraph_of(table);

  tools::report::Table verdicts{.rows = {{"", "Of", "Expected", "Found"}}, .text_columns = 3};
  for (const auto& [holds, subject, expected, found] : page.verdicts)
    verdicts.rows.push_back({holds ? "holds" : "FAILS", subject, expected, found});
  text += paragraph_of(std::move(verdicts));

  for (const std::string& note : page.notes) text += '\n' + note + '\n';
  return page.verdicts.empty() ? text : text + '\n' + conclusion_of(page) + ".\n";
}

}  // namespace ballast::cli

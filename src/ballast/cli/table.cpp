#include "ballast/cli/table.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace ballast::cli {
namespace {

/// In a terminal's columns. fmt knows which characters are wide, but tells only by how much it pads.
std::size_t width_of(const std::string& text) {
  const std::size_t room = text.size() + 1;
  return room - (fmt::formatted_size("{:{}}", text, room) - text.size());
}

}  // namespace

std::string tabulate(const std::vector<Row>& rows, std::size_t text_columns) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], width_of(row.at(i)));
  }
  std::string table;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      table += i < text_columns ? row[i] + padding : padding + row[i];
      table += i + 1 < widths.size() ? "  " : "\n";
    }
  }
  return table;
}

}  // namespace ballast::cli

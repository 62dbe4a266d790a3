#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace ballast::cli {

using Row = std::vector<std::string>;

/// Lines up rows of equal length. The first `text_columns` lean left, and the figures after them right.
[[nodiscard]] std::string tabulate(const std::vector<Row>& rows, std::size_t text_columns);

}  // namespace ballast::cli

#pragma once

#include <string>
#include <string_view>

#include "ballast/config/text.hpp"

namespace ballast::cli {

/// "svg", "png" or "pdf", by the file's extension. Nothing else is taken, so that a slip overwrites no YAML.
[[nodiscard]] config::Parsed<std::string> picture_format(const std::string& path);

/// Has Graphviz's `dot` lay out a graph and write it to `path`, or throws.
void draw(std::string_view graph, const std::string& format, const std::string& path);

}  // namespace ballast::cli

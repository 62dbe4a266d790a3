#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ballast/config/load.hpp"

namespace ballast::config {

/// A sound file of five lines, and then `keys` in its dependency, from line 6.
inline std::string with(std::string_view keys) {
  std::string text =
      "service: orders\ndependencies:\n  stock:\n    listen: 127.0.0.1:7001\n    endpoints: db:80\n    ";
  for (const char letter : keys) text += letter == '\n' ? std::string{"\n    "} : std::string{letter};
  return text + "\n";
}

/// "LINE: message" for each problem.
inline std::vector<std::string> problems_in(std::string_view text, Purpose purpose = Purpose::sidecar) {
  std::vector<std::string> problems;
  if (const auto file = parse(text, "", purpose); !file) {
    for (const Problem& problem : file.error()) problems.push_back(to_string(problem).substr(1));
  }
  return problems;
}

}  // namespace ballast::config

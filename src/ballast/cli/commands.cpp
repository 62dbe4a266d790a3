#include "ballast/cli/commands.hpp"

#include <iostream>
#include <stdexcept>

namespace ballast::cli {

void print(std::string_view text) {
  if (!(std::cout << text << std::flush)) throw std::runtime_error{"cannot write to standard output"};
}

void complain(std::string_view message) { std::cerr << "ballast: " << message << '\n'; }

int refuse_files(const std::vector<config::Problem>& problems) {
  for (const config::Problem& problem : problems) std::cerr << to_string(problem) << '\n';
  return exit_misuse;
}

std::optional<config::File> load_or_complain(const std::string& path) {
  auto file = config::load(path);
  if (file) return std::move(*file);
  refuse_files(file.error());
  return std::nullopt;
}

}  // namespace ballast::cli

#include "ballast/cli/commands.hpp"

#include <iostream>
#include <stdexcept>

#include "ballast/config/load.hpp"

namespace ballast::cli {

void print(std::string_view text) {
  if (!(std::cout << text << std::flush)) throw std::runtime_error{"cannot write to standard output"};
}

void complain(std::string_view message) { std::cerr << "ballast: " << message << '\n'; }

std::optional<config::File> load_or_complain(const std::string& path) {
  auto file = config::load(path);
  if (file) return std::move(*file);
  for (const config::Problem& problem : file.error()) std::cerr << to_string(problem) << '\n';
  return std::nullopt;
}

}  // namespace ballast::cli

#include <iostream>

#include "ballast/config/load.hpp"
#include "ballast/sidecar/run.hpp"

int main(int /*argc*/, char** argv) {
  const auto file = ballast::config::load(argv[2]);
  if (!file) {
    for (const auto& problem : file.error()) std::cerr << to_string(problem) << '\n';
    return 2;
  }
  ballast::sidecar::run(*file);
}

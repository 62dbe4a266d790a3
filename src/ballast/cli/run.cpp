#include "ballast/sidecar/run.hpp"

#include "ballast/cli/commands.hpp"

namespace ballast::cli {

int run(const std::string& path) {
  std::optional<config::File> file = load_or_complain(path);
  if (!file) return exit_misuse;
  sidecar::run(path, std::move(*file));
  return exit_fine;
}

}  // namespace ballast::cli

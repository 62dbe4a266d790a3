#include "ballast/sidecar/faults/wall_clock.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include <fmt/format.h>

namespace ballast::sidecar::faults {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any
  return value != nullptr ? value : "";
}

Duration wall_clocks_lead() {
  return std::chrono::system_clock::now().time_since_epoch() -
         std::chrono::steady_clock::now().time_since_epoch();
}

}  // namespace

bool can_step_wall_clock() {
  return variable("LD_PRELOAD").contains("libfaketime") && !variable("FAKETIME_TIMESTAMP_FILE").empty() &&
         variable("FAKETIME_NO_CACHE") == "1" && variable("FAKETIME_DONT_FAKE_MONOTONIC") == "1";
}

bool step_wall_clock(Duration offset) {
  using namespace std::chrono;
  const Duration before = wall_clocks_lead();
  // It is read at every look at the clock, so it must never be seen half written.
  const std::string path = variable("FAKETIME_TIMESTAMP_FILE");
  const std::string draft = path + ".new";
  std::error_code ignored;
  if (std::ofstream{draft} << fmt::format("{:+}\n", duration_cast<seconds>(offset).count()) << std::flush)
    std::filesystem::rename(draft, path, ignored);
  return abs(wall_clocks_lead() - before) > milliseconds{500};
}

}  // namespace ballast::sidecar::faults

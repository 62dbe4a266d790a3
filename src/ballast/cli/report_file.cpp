#include "ballast/cli/report_file.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "ballast/cli/commands.hpp"
#include "ballast/config/text.hpp"

namespace ballast::cli {

bool can_write_report(std::string_view option, const std::string& path) {
  const std::string extension = config::lower_case(std::filesystem::path{path}.extension().string());
  if (extension == ".yaml" || extension == ".yml") {
    complain(std::string{option} + " would overwrite " + config::shown(path) +
             "; name a file such as report." + (option == "--html" ? "html" : "xml"));
    return false;
  }
  if (std::ofstream{path, std::ios::app}) return true;
  complain("cannot write " + config::shown(path) + ": " + std::generic_category().message(errno));
  return false;
}

void write_report(const std::string& path, std::string_view content) {
  if (!(std::ofstream{path, std::ios::binary} << content << std::flush))
    throw std::system_error{errno, std::generic_category(), "cannot write " + config::shown(path)};
}

}  // namespace ballast::cli

#include "ballast/sidecar/path.hpp"

#include <filesystem>

#include "ballast/core/text.hpp"

namespace ballast::sidecar {

std::string literal_path(std::string_view path) { return percent_decoded(path, "/"); }

std::string resolved_path(std::string_view path) {
  return std::filesystem::path{percent_decoded(path)}.lexically_normal().native();
}

bool is_plain_path(std::string_view path) {
  return !path.contains('%') && !path.contains("//") && !path.contains("/.");
}

}  // namespace ballast::sidecar

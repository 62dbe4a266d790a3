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

bool matches(std::string_view pattern, std::string_view path) {
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == path;
  if (!path.starts_with(pattern.substr(0, star))) return false;
  path.remove_prefix(star);
  // Taking each part between stars as early as possible leaves the most for the rest.
  for (pattern.remove_prefix(star + 1); (star = pattern.find('*')) != std::string_view::npos;
       pattern.remove_prefix(star + 1)) {
    const std::size_t found = path.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    path.remove_prefix(found + star);
  }
  return path.ends_with(pattern);
}

}  // namespace ballast::sidecar

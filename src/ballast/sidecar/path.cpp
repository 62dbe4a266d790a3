#include "ballast/sidecar/path.hpp"

#include <charconv>
#include <filesystem>

namespace ballast::sidecar {

namespace {

std::string decoded(std::string_view path, bool slashes_too) {
  std::string text;
  for (std::size_t i = 0; i < path.size(); ++i) {
    auto byte = static_cast<unsigned char>(path[i]);
    if (path[i] == '%' && i + 2 < path.size()) {
      const std::string_view digits = path.substr(i + 1, 2);
      unsigned char escaped = 0;
      if (std::from_chars(digits.begin(), digits.end(), escaped, 16).ptr == digits.end() &&
          (slashes_too || escaped != '/')) {
        byte = escaped;
        i += 2;
      }
    }
    text.push_back(static_cast<char>(byte));
  }
  return text;
}

}  // namespace

std::string literal_path(std::string_view path) { return decoded(path, false); }

std::string resolved_path(std::string_view path) {
  return std::filesystem::path{decoded(path, true)}.lexically_normal().native();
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

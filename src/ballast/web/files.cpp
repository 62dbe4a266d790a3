#include "ballast/web/files.hpp"

#include <embedded/chart_js.hpp>
#include <embedded/web_files.hpp>

namespace ballast::web {
namespace {

std::string_view type_of(std::string_view path) {
  if (path.ends_with(".html")) return "text/html; charset=utf-8";
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  if (path.ends_with(".svg")) return "image/svg+xml";
  return "text/javascript; charset=utf-8";
}

}  // namespace

std::optional<File> find_file(std::string_view path) {
  if (path == "/dashboard/chart.min.js") return File{.type = type_of(path), .content = embedded::chart_js};
  for (const auto& [name, content] : embedded::web_files) {
    if (path.starts_with('/') && path.substr(1) == name)
      return File{.type = type_of(name), .content = content};
  }
  return std::nullopt;
}

}  // namespace ballast::web

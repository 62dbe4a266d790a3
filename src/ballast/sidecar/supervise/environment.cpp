#include "ballast/sidecar/supervise/environment.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include "ballast/config/text.hpp"
#include "ballast/sidecar/log.hpp"

namespace ballast::sidecar {
namespace {

/// Whether `${NAME}` could have put the password into `url`, alone or with what surrounds it.
bool supplies_password(std::string_view value, std::string_view url) {
  const std::optional<std::size_t> start = config::password_start(url);
  if (!start || value.empty()) return false;
  const std::size_t end = std::min(url.find_first_of("@&", *start), url.size());
  const std::size_t place = url.rfind(value, *start);
  return place != std::string_view::npos && place + value.size() >= end;
}

bool is_own_secret(std::string_view name, std::string_view value, const config::File& file) {
  // The token is for whatever runs under `ballast lease run`.
  if (name.starts_with("BALLAST_")) return name != "BALLAST_FENCING_TOKEN";
  if (!file.store || file.store->starts_with("sqlite:")) return false;
  return name == "PGPASSWORD" || supplies_password(value, *file.store);
}

}  // namespace

std::vector<std::string> environment_for_children(const config::File& file) {
  std::vector<std::string> kept;
  std::vector<std::string> withheld;
  for (char* const* entry = ::environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::size_t equals = variable.find('=');
    if (is_own_secret(variable.substr(0, equals), variable.substr(equals + 1), file)) {
      withheld.push_back(config::visible(variable.substr(0, equals)));
    } else {
      kept.emplace_back(variable);
    }
  }
  if (!withheld.empty())
    log_info(fmt::format("supervise: only a child whose `env` sets them gets {}", fmt::join(withheld, ", ")));
  return kept;
}

}  // namespace ballast::sidecar

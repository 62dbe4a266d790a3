#include "ballast/sidecar/supervise/environment.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include "ballast/config/text.hpp"
#include "ballast/sidecar/log.hpp"

namespace ballast::sidecar {
namespace {

/// Whether `${NAME}` could have put a password into `url`, alone or with what surrounds it.
bool supplies_password(std::string_view value, std::string_view url) {
  // A location has lost the blanks around it, and its scheme's capitals.
  value = config::trimmed(value);
  if (const std::size_t slashes = value.find("://"); slashes != std::string_view::npos)
    value.remove_prefix(slashes);
  if (value.empty()) return false;
  // There may be several, as with `sslpassword`.
  for (std::size_t end = 0; const auto offset = config::password_start(url.substr(end));) {
    const std::size_t start = end + *offset;
    end = std::min(url.find_first_of("@&", start), url.size());
    const std::size_t place = url.rfind(value, start);
    if (place != std::string_view::npos && place + value.size() >= end) return true;
  }
  return false;
}

/// etcd's credentials, like the key of gossip, are only ever in variables that start with BALLAST_.
bool is_secret_of(std::string_view location, std::string_view name, std::string_view value) {
  return location.starts_with("postgres") && (name == "PGPASSWORD" || supplies_password(value, location));
}

bool is_own_secret(std::string_view name, std::string_view value, const config::File& file) {
  // The token is for whatever runs under `ballast lease run`.
  if (name.starts_with("BALLAST_")) return name != "BALLAST_FENCING_TOKEN";
  return is_secret_of(file.store.value_or(""), name, value) ||
         is_secret_of(file.members.coordinator, name, value);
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
  if (!withheld.empty()) {
    log_info(fmt::format("supervise: children do not inherit {}; to pass one on, set it in the child's `env`",
                         fmt::join(withheld, ", ")));
  }
  return kept;
}

}  // namespace ballast::sidecar

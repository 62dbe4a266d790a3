#include "ballast/net/target.hpp"

#include "ballast/net/tls/context.hpp"

namespace ballast::net {

std::string Target::known_as() const {
  if (!name.empty()) return name;
  return path.empty() ? host : "localhost";
}

std::string Target::authority() const {
  std::string text = known_as();
  if (text.contains(':')) text = "[" + text + "]";
  return !path.empty() || port == (tls ? 443 : 80) ? text : text + ":" + std::to_string(port);
}

bool Target::operator==(const Target& other) const {
  return host == other.host && port == other.port && path == other.path && name == other.name &&
         (tls && other.tls ? *tls == *other.tls : tls == other.tls);
}

}  // namespace ballast::net

#include "ballast/config/model.hpp"

namespace ballast::config {

std::string to_string(const Address& address) {
  const std::string port = std::to_string(address.port);
  return address.host.contains(':') ? "[" + address.host + "]:" + port : address.host + ":" + port;
}

}  // namespace ballast::config

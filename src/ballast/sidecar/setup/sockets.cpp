#include "ballast/sidecar/setup/sockets.hpp"

#include <stdexcept>
#include <system_error>

#include <fmt/format.h>

#include "ballast/net/listener.hpp"
#include "ballast/sidecar/log.hpp"
#include "ballast/sidecar/setup/takeover.hpp"

namespace ballast::sidecar {

Sockets listen_for(std::string_view purpose, const config::Address& address, Predecessors* predecessors) {
  const std::string text = to_string(address);
  Sockets sockets;
  try {
    sockets =
        address.path.empty() ? net::listen_on(address.host, address.port) : net::listen_on(address.path);
  } catch (const std::system_error& error) {
    if (predecessors != nullptr) sockets = predecessors->borrow(text);
    if (sockets.empty()) {
      const bool is_busy = predecessors != nullptr && error.code() == std::errc::address_in_use;
      throw std::runtime_error{
          fmt::format("cannot listen on {} for {}: {}{}", text, purpose, error.code().message(),
                      is_busy ? ", and not by a Ballast that can be taken over (one with the same `service`, "
                                "`inbound.listen` and user, and no `supervise`)"
                              : "")};
    }
  }
  log_info(fmt::format("{}: listening on {}", purpose, text));
  return sockets;
}

std::vector<int> numbers_of(const Sockets& sockets) {
  std::vector<int> numbers;
  numbers.reserve(sockets.size());
  for (const net::Descriptor& socket : sockets) numbers.push_back(socket.number());
  return numbers;
}

}  // namespace ballast::sidecar

#pragma once

#include <map>
#include <string>
#include <vector>

#include "ballast/config/model.hpp"
#include "ballast/net/descriptor.hpp"

namespace ballast::sidecar {

/// The listening sockets of one address.
using Sockets = std::vector<net::Descriptor>;

/// The numbers of those that are open, by their addresses as text. Their listeners own them.
using SocketNumbers = std::map<std::string, std::vector<int>, std::less<>>;

class Predecessors;

/// Binds the address, or if it is busy asks `predecessors`, which may be null. Throws `std::runtime_error`.
[[nodiscard]] Sockets listen_for(std::string_view purpose, const config::Address& address,
                                 Predecessors* predecessors);

[[nodiscard]] std::vector<int> numbers_of(const Sockets& sockets);

}  // namespace ballast::sidecar

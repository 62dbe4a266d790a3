#include "ballast/sidecar/admin/lobby.hpp"

#include <algorithm>

#include <sys/resource.h>

namespace ballast::sidecar::admin {
namespace {

/// Two ports together take a quarter of the eighth of the descriptors that is kept from the proxy's clients.
std::size_t lobby_capacity() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return std::clamp<rlim_t>(limit.rlim_cur / 64, 2, 64);
}

}  // namespace

Lobby::Lobby(net::Loop& loop, const http::Patience& patience)
    : loop_{loop}, patience_{patience}, capacity_{lobby_capacity()} {
  patience_.most_streams = 4;  // each reply is held whole until it is read
}

void Lobby::admit(net::Descriptor connection, http::Service& service) {
  seats_.remove_if([](const http::Server& seat) { return seat.connections() == 0; });
  if (seats_.size() == capacity_) seats_.pop_front();
  seats_.emplace_back(loop_, patience_).adopt(std::move(connection), service);
}

}  // namespace ballast::sidecar::admin

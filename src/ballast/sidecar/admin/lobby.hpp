#pragma once

#include <cstddef>
#include <list>

#include "ballast/http/server.hpp"

namespace ballast::sidecar::admin {

/// Holds a few connections, and cuts off the oldest to let a new one in. So clients that only sit there can
/// neither use up the process's descriptors nor keep out one that has a question.
class Lobby : Pinned {
 public:
  Lobby(net::Loop& loop, const http::Patience& patience);

  void admit(net::Descriptor connection, http::Service& service);

 private:
  net::Loop& loop_;
  http::Patience patience_;
  std::size_t capacity_;
  /// A server for each connection, the oldest first.
  std::list<http::Server> seats_;
};

}  // namespace ballast::sidecar::admin

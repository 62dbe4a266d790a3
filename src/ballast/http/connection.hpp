#pragma once

#include <functional>
#include <optional>

#include "ballast/core/pinned.hpp"
#include "ballast/net/wire.hpp"

namespace ballast::http {

/// A client's connection, in whichever protocol it speaks for now.
class Connection : Pinned {
 public:
  /// It must destroy the connection. With a wire, the client goes on in another protocol.
  using OnEnd = std::function<void(std::optional<net::Wire>)>;

  virtual ~Connection() = default;

  /// Closes once the requests in progress have been answered.
  virtual void close_soon() = 0;
};

}  // namespace ballast::http

#pragma once

#include <chrono>
#include <cstdint>

#include "ballast/core/time.hpp"

namespace ballast::http {

/// How long a server waits for a client while no handler is at work, and how much it takes on at once.
struct Patience {
  /// For the head of a request, from the connection's start or the head's first byte.
  Duration head = std::chrono::seconds{10};
  /// Between requests.
  Duration keep_alive = std::chrono::minutes{5};
  /// For the client to take more of a finished reply.
  Duration stalled_reply = std::chrono::seconds{60};
  /// For the end of input that is only thrown away.
  Duration unwanted_input = std::chrono::seconds{5};
  /// For one more request on an idle connection, when the server stops.
  Duration last_request = std::chrono::milliseconds{200};
  /// For an HTTP/2 client to show that it has seen a GOAWAY.
  Duration round_trip = std::chrono::seconds{1};
  /// On one HTTP/2 connection.
  std::uint32_t most_streams = 256;
};

}  // namespace ballast::http

#pragma once

#include <initializer_list>
#include <string_view>

#include "ballast/http/head.hpp"
#include "ballast/net/socket.hpp"

namespace ballast::http::http1 {

/// How both heads of a WebSocket handshake speak of their connection.
inline constexpr std::string_view websocket_lines = "Connection: Upgrade\r\nUpgrade: websocket\r\n";

/// Writes one message after another to a socket.
class Writer {
 public:
  explicit Writer(net::Socket& socket) : socket_{socket} {}

  /// `own_lines` are whole field lines about this connection. A body of unknown length is sent in chunks if
  /// `may_chunk`, and otherwise ends with the connection.
  void request(const Head& head, Fields extra, std::string_view own_lines);
  void reply(const Head& head, Fields extra, std::string_view own_lines, bool may_chunk);

  void body(std::string_view data);
  /// Only a body in chunks can carry trailers.
  void finish(Fields trailers);

 private:
  void write_head(std::initializer_list<std::string_view> start_line, const Head& head, Fields extra,
                  std::string_view own_lines);

  net::Socket& socket_;
  bool chunked_ = false;
};

}  // namespace ballast::http::http1

#pragma once

#include <string_view>

#include "ballast/http/http2/client_stream.hpp"
#include "ballast/http/http2/session.hpp"

namespace ballast::http::http2 {

/// A connection to a server, which carries many exchanges at once.
///
/// A connection that has died in silence would swallow request after request. So when a request draws no
/// byte at all, the server is pinged, and takes no more requests while it does not answer.
class ClientConnection final : public Session {
 public:
  /// `owner` joins its batch whenever the connection may have changed. It and `authority` must outlive the
  /// connection.
  ClientConnection(net::Loop& loop, net::Wire wire, std::string_view authority, Duration lifetime,
                   net::Batch<net::Watcher>::Entry& owner);

  using Session::is_over;
  /// The server's settings have come, so it speaks HTTP/2, and its limit on streams is known.
  [[nodiscard]] bool is_greeted() const { return greeted_ != never; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] bool has_room(Instant now) { return open_streams() < capacity_ && is_usable(now); }

  /// Takes the stream, unless it is full or the stream asks for a newer connection.
  [[nodiscard]] bool carry(ClientStream& stream, Instant now);

  // For its streams:
  [[nodiscard]] std::string_view authority() const { return authority_; }
  [[nodiscard]] bool has_answered() const { return has_answered_; }
  void expect_answer();

 private:
  void tend(Instant now) override;
  void on_frame(const nghttp2_frame& frame) override;

  [[nodiscard]] bool is_usable(Instant now);
  [[nodiscard]] Duration silence(Instant now) const;
  void probe(Instant now);
  void close_if_idle(Instant now);

  std::string_view authority_;
  net::Batch<net::Watcher>::Entry& owner_;
  Duration lifetime_;
  Instant greeted_ = never;
  Instant retires_ = never;
  Instant idle_since_;  // `never` while it has streams
  std::size_t capacity_ = 0;
  bool has_answered_ = false;

  // Of the first request after the last byte from the server:
  Instant asked_ = never;
  std::uint64_t heard_when_asked_ = 0;
  bool pinged_ = false;
  /// Since the last frame of a reply.
  unsigned pings_ = 0;
};

}  // namespace ballast::http::http2

#pragma once

#include <memory>
#include <optional>

#include "ballast/http/http1/reader.hpp"
#include "ballast/http/http1/writer.hpp"
#include "ballast/net/dial.hpp"

namespace ballast::http::http1 {

/// A connection to a server, which carries one exchange at a time.
class ClientConnection final : public ClientStream, net::Watcher, Pinned {
 public:
  /// Where the connection goes between exchanges.
  class Home {
   public:
    virtual void take_back(std::unique_ptr<ClientConnection> connection) = 0;
    /// The server has closed, or spoken on, an idle connection.
    virtual void discard(ClientConnection& connection) = 0;

   protected:
    ~Home() = default;
  };

  /// `authority` is the Host of requests that have none. It and `host` must outlive the connection.
  ClientConnection(net::Loop& loop, net::Host& host, std::string_view authority, Home& home, Instant retires);

  /// Starts an exchange, whose progress wakes `watcher`.
  [[nodiscard]] static ClientStreamPtr lend(std::unique_ptr<ClientConnection> connection,
                                            net::Watcher& watcher);

  [[nodiscard]] Instant retires() const { return retires_; }

  /// Whether a connection between exchanges can carry another. Bytes that nobody asked for would be taken
  /// for its reply.
  [[nodiscard]] bool is_reusable() const { return link_->socket.is_at_rest(); }

  [[nodiscard]] State state() const override { return state_; }
  void send(const Head& request, Fields extra) override;
  void write(std::string_view data) override { link_->writer.body(data); }
  void finish(Fields trailers) override;
  void flush() override { link_->socket.flush(); }
  void flush_soon() override { link_->socket.flush_soon(); }
  [[nodiscard]] bool congested() const override { return link_->socket.congested(); }
  [[nodiscard]] bool has_sent() const override { return link_ && link_->socket.bytes_sent() > sent_before_; }
  [[nodiscard]] const net::Failure& failure() const override { return failure_; }
  [[nodiscard]] bool stopped_listening() const override;

  HeadPtr receive() override;
  Piece read() override { return link_->reader.read_body(); }

 private:
  struct Link {
    Link(net::Loop& loop, net::Wire wire, net::Watcher& watcher) : socket{loop, std::move(wire), watcher} {}

    net::Socket socket;
    Reader reader{socket};
    Writer writer{socket};
  };

  void wake() override;
  void release() override;
  void follow_dial();
  void note_end();

  net::Loop& loop_;
  std::string_view authority_;
  Home& home_;
  Instant retires_;
  std::unique_ptr<net::Dial> dial_;
  std::unique_ptr<Link> link_;
  State state_ = State::connecting;

  // Of the current exchange:
  net::Watcher* watcher_ = nullptr;
  std::uint64_t sent_before_ = 0;
  Parser::Expect expected_ = Parser::Expect::reply;
  bool request_done_ = false;
  bool heard_ = false;
  bool answered_ = false;

  net::Failure failure_;
};

}  // namespace ballast::http::http1

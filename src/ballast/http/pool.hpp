#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "ballast/http/http1/client_connection.hpp"
#include "ballast/net/host.hpp"
#include "ballast/net/timer.hpp"

namespace ballast::http {

namespace http2 {
class Multiplexer;
}

enum class Protocol : std::uint8_t { http1, http2 };

/// The connections from one loop to one server. It must outlive its streams.
class Pool final : http1::ClientConnection::Home, net::Watcher, Pinned {
 public:
  /// Which idle connection a request may take. The longer one has been idle, the likelier it is that the
  /// server closes it just as the request arrives.
  enum class Reuse : std::uint8_t { any, recent, none };

  static constexpr Duration recently = std::chrono::seconds{1};
  static constexpr Duration longest_idle = std::chrono::seconds{30};

  struct Options {
    /// Connections retire between 80% and 100% of this, so that those opened together do not close together.
    Duration max_age = forever;
    Protocol protocol = Protocol::http1;

    bool operator==(const Options&) const = default;
  };

  Pool(net::Loop& loop, net::Target target, const Options& options);
  Pool(net::Loop& loop, const std::string& host, std::uint16_t port)
      : Pool{loop, {.host = host, .port = port}, Options{}} {}
  ~Pool();

  [[nodiscard]] bool is_secure() const { return host_.target().tls != nullptr; }
  /// The server as a Host field names it.
  [[nodiscard]] std::string_view authority() const { return authority_; }

  /// `watcher` is woken whenever the stream may have made progress.
  [[nodiscard]] ClientStreamPtr open(net::Watcher& watcher, Reuse reuse);
  /// Whatever the pool's protocol.
  [[nodiscard]] ClientStreamPtr open_http1(net::Watcher& watcher, Reuse reuse);

  /// Closes all connections, and keeps what is known of the server's addresses. No stream may be open.
  void hang_up();

 private:
  struct Idle {
    std::unique_ptr<http1::ClientConnection> connection;
    Instant since;
  };

  void start_multiplexing();
  [[nodiscard]] Duration next_lifetime();
  void take_back(std::unique_ptr<http1::ClientConnection> connection) override;
  void discard(http1::ClientConnection& connection) override;
  void wake() override;

  net::Loop& loop_;
  net::Host host_;
  std::string authority_;
  Duration max_age_;
  std::uint32_t opened_ = 0;
  std::vector<Idle> idle_;  // the longest idle first
  net::Timer sweep_;
  std::unique_ptr<http2::Multiplexer> multiplexer_;  // for HTTP/2, in place of all those
};

}  // namespace ballast::http

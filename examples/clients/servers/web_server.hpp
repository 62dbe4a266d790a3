#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/curl/message.hpp"

namespace sample {

/// An HTTP/1.1 server with a thread for each connection.
class WebServer {
 public:
  /// The connection on which a request came.
  struct Line {
    void send(std::string_view bytes) const;
    void await_hang_up() const;

    int socket = -1;
  };

  /// With no answer, the connection is closed.
  using Answer = std::optional<ballast::HttpResponse>;
  using Handler = std::function<Answer(const ballast::HttpRequest&, const Line&)>;

  /// It listens on a port of loopback, unless it is given the path of a socket.
  explicit WebServer(Handler handler, const std::string& unix_socket = {});
  ~WebServer();

  /// The connections that it has go on.
  void stop_listening() const;

  [[nodiscard]] std::string address() const;
  /// All that have come, the one being handled included.
  [[nodiscard]] std::vector<ballast::HttpRequest> requests() const;
  [[nodiscard]] std::size_t connections() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sample

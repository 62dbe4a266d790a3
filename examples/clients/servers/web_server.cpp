#include "servers/web_server.hpp"

#include <list>
#include <mutex>
#include <thread>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <poll.h>

#include "servers/port.hpp"

namespace sample {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Protocol = asio::generic::stream_protocol;

std::string text_of(const ballast::HttpResponse& response, bool with_body) {
  std::string text = "HTTP/1.1 " + std::to_string(response.status) + " \r\n";
  for (const auto& [name, value] : response.headers)
    text.append(name).append(": ").append(value).append("\r\n");
  text += "Content-Length: " + std::to_string(response.body.size()) + "\r\n\r\n";
  return with_body ? text + response.body : text;
}

}  // namespace

struct WebServer::State {
  struct Connection {
    Protocol::socket socket;
    std::jthread thread{};
  };

  void accept() {
    while (true) {
      boost::system::error_code stopped;
      Protocol::socket socket = acceptor.accept(stopped);
      if (stopped) return;
      const std::scoped_lock lock{mutex};
      Connection& connection = connections.emplace_back(Connection{.socket = std::move(socket)});
      connection.thread = std::jthread{[this, &connection] { serve(connection.socket); }};
    }
  }

  void serve(Protocol::socket& socket) {
    const Line line{socket.native_handle()};
    boost::beast::flat_buffer buffer;
    while (const std::optional<ballast::HttpRequest> request = read(socket, buffer)) {
      const Answer answer = handler(*request, line);
      if (!answer) break;
      line.send(text_of(*answer, request->method != "HEAD"));
    }
    ::shutdown(line.socket, SHUT_RDWR);
  }

  std::optional<ballast::HttpRequest> read(Protocol::socket& socket, boost::beast::flat_buffer& buffer) {
    http::request_parser<http::string_body> parser;
    parser.body_limit(std::uint64_t{16} << 20);
    boost::system::error_code closed;
    http::read(socket, buffer, parser, closed);
    if (closed) return std::nullopt;
    const auto& read = parser.get();
    ballast::HttpRequest request{.method = read.method_string(), .path = read.target(), .body = read.body()};
    for (const auto& field : read) request.headers.emplace_back(field.name_string(), field.value());
    const std::scoped_lock lock{mutex};
    return requests.emplace_back(std::move(request));
  }

  Handler handler;
  std::string address;
  Port port;
  asio::io_context context;
  asio::basic_socket_acceptor<Protocol> acceptor{context};
  std::mutex mutex;
  std::vector<ballast::HttpRequest> requests;
  std::list<Connection> connections;
  std::jthread accepting;
};

void WebServer::Line::send(std::string_view bytes) const {
  ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

void WebServer::Line::await_hang_up() const {
  pollfd watch{.fd = socket, .events = POLLRDHUP, .revents = 0};
  ::poll(&watch, 1, -1);
}

WebServer::WebServer(Handler handler, const std::string& unix_socket) : state_{std::make_unique<State>()} {
  Protocol::endpoint place = asio::ip::tcp::endpoint{asio::ip::address_v4::loopback(), state_->port.number()};
  if (!unix_socket.empty()) place = asio::local::stream_protocol::endpoint{unix_socket};
  state_->handler = std::move(handler);
  state_->address = unix_socket.empty() ? state_->port.address() : "unix:" + unix_socket;
  state_->acceptor = {state_->context, place};
  state_->accepting = std::jthread{[state = state_.get()] { state->accept(); }};
}

WebServer::~WebServer() {
  stop_listening();
  state_->accepting.join();
  for (State::Connection& connection : state_->connections)
    ::shutdown(connection.socket.native_handle(), SHUT_RDWR);
  for (State::Connection& connection : state_->connections) connection.thread.join();
}

void WebServer::stop_listening() const { ::shutdown(state_->acceptor.native_handle(), SHUT_RDWR); }

std::string WebServer::address() const { return state_->address; }

std::vector<ballast::HttpRequest> WebServer::requests() const {
  const std::scoped_lock lock{state_->mutex};
  return state_->requests;
}

std::size_t WebServer::connections() const {
  const std::scoped_lock lock{state_->mutex};
  return state_->connections.size();
}

}  // namespace sample

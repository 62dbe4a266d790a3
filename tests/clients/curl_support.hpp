#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "ballast/curl.hpp"
#include "servers/web_server.hpp"
#include "support.hpp"

namespace ballast {

using sample::WebServer;

inline const HttpRequest charge{.method = "POST", .path = "/charges", .body = "500"};
inline const HttpResponse fine{.body = "12"};
inline constexpr std::nullopt_t hangs_up = std::nullopt;

/// Gives these in turn, and then the last for ever.
inline WebServer::Handler in_turn(std::vector<WebServer::Answer> answers) {
  return [all = std::move(answers), next = std::make_shared<std::atomic<std::size_t>>()](
             auto&&... /*unused*/) { return all[std::min((*next)++, all.size() - 1)]; };
}

inline WebServer::Handler sends_raw(std::string bytes) {
  return [kept = std::move(bytes)](const HttpRequest& /*request*/, const WebServer::Line& line) {
    line.send(kept);
    return hangs_up;
  };
}

inline CurlClient client_of(const WebServer& server, CurlOptions options = {}) {
  return CurlClient{Policy{patient({server.address()})}, std::move(options)};
}

}  // namespace ballast

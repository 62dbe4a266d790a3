#include "ballast/sidecar/admin/port.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "ballast/sidecar/admin/metrics.hpp"
#include "ballast/sidecar/admin/status.hpp"

namespace ballast::sidecar::admin {
namespace {

struct Reply {
  unsigned status = 200;
  std::string_view type = "text/plain; charset=utf-8";
  std::string body{};
  /// The methods to use instead, with a 405.
  std::string_view allow{};
};

Reply index(const Overview& overview, Instant /*now*/) {
  return {.body = "Ballast, for " + overview.file.service +
                  "\n\n"
                  "/ready       200 while serving, and 503 once stopping\n"
                  "/metrics     Metrics for Prometheus\n"
                  "/api/status  The live state of every dependency, as JSON\n"};
}

Reply ready(const Overview& overview, Instant /*now*/) {
  return overview.stopping ? Reply{.status = 503, .body = "stopping\n"} : Reply{.body = "ready\n"};
}

Reply metrics(const Overview& overview, Instant now) {
  return {.type = "text/plain; version=0.0.4; charset=utf-8", .body = metrics_text(overview, now)};
}

Reply status(const Overview& overview, Instant now) {
  return {.type = "application/json", .body = status_json(overview, now)};
}

struct Page {
  std::string_view path;
  Reply (*render)(const Overview&, Instant);
  Audience audience = Audience::operators;
};

constexpr std::array pages{
    Page{.path = "/", .render = index},
    Page{.path = "/ready", .render = ready, .audience = Audience::anyone},
    Page{.path = "/metrics", .render = metrics, .audience = Audience::anyone},
    Page{.path = "/api/status", .render = status},
};

Reply reply_to(const http::Head& request, Audience audience, const Overview& overview, Instant now) {
  const auto* page = std::ranges::find(pages, request.path(), &Page::path);
  if (page == pages.end() || (audience == Audience::anyone && page->audience != Audience::anyone)) {
    return {.status = 404, .body = "There is no such page.\n"};
  }
  if (request.method != "GET" && request.method != "HEAD") {
    return {.status = 405, .body = "This page can only be read.\n", .allow = "GET, HEAD"};
  }
  return page->render(overview, now);
}

}  // namespace

Port::Port(net::Loop& loop, std::vector<net::Descriptor> sockets, const http::Patience& patience,
           const Overview& overview, Audience audience)
    : loop_{loop}, overview_{overview}, audience_{audience}, server_{loop, patience} {
  for (net::Descriptor& socket : sockets) {
    listeners_.emplace_back(loop, std::move(socket),
                            [this](net::Descriptor client) { server_.adopt(std::move(client), *this); });
  }
}

std::unique_ptr<http::Handler> Port::serve(http::ServerStream& stream) {
  const Reply reply = reply_to(stream.request(), audience_, overview_, loop_.read_clock());
  std::vector<http::Field> fields{{.name = "Content-Type", .value = reply.type},
                                  {.name = "Cache-Control", .value = "no-store"},
                                  {.name = "X-Content-Type-Options", .value = "nosniff"}};
  if (!reply.allow.empty()) fields.push_back({.name = "Allow", .value = reply.allow});
  http::answer(stream, reply.status, fields, reply.body);
  return nullptr;
}

}  // namespace ballast::sidecar::admin

#include "ballast/sidecar/admin/port.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "ballast/sidecar/admin/metrics.hpp"
#include "ballast/sidecar/admin/order_taker.hpp"
#include "ballast/sidecar/admin/recent.hpp"
#include "ballast/sidecar/admin/status.hpp"
#include "ballast/sidecar/members/membership.hpp"

namespace ballast::sidecar::admin {
namespace {

Reply dashboard(const Overview& /*overview*/, Instant /*now*/) { return file_reply("/dashboard/index.html"); }

Reply ready(const Overview& overview, Instant /*now*/) {
  if (overview.membership != nullptr && overview.membership->is_joining())
    return {.status = 503, .body = "looking for the members\n"};
  if (overview.is_ready()) return {.body = "ready\n"};
  return {.status = 503, .body = overview.stopping ? "stopping\n" : "a supervised child is not ready\n"};
}

Reply metrics(const Overview& overview, Instant now) {
  return {.type = "text/plain; version=0.0.4; charset=utf-8", .body = metrics_text(overview, now)};
}

Reply status(const Overview& overview, Instant now) {
  return {.type = json_type, .body = status_json(overview, now)};
}

Reply decisions(const Overview& overview, Instant now) {
  return {.type = json_type, .body = decisions_json(overview, now)};
}

Reply switches(const Overview& overview, Instant now) {
  return {.type = json_type, .body = switches_json(overview, now)};
}

Reply injected_faults(const Overview& overview, Instant now) {
  return {.type = json_type, .body = faults_json(overview, now)};
}

enum class Audience : std::uint8_t { operators, anyone };

struct Page {
  std::string_view path;
  /// Null for a folder of built-in files.
  Reply (*render)(const Overview&, Instant) = nullptr;
  Audience audience = Audience::operators;
  bool takes_orders = false;
};

constexpr std::array pages{
    Page{.path = "/", .render = dashboard},
    Page{.path = "/dashboard/"},
    Page{.path = "/ready", .render = ready, .audience = Audience::anyone},
    Page{.path = "/metrics", .render = metrics, .audience = Audience::anyone},
    Page{.path = "/api/status", .render = status},
    Page{.path = "/api/decisions", .render = decisions},
    Page{.path = "/api/switches", .render = switches, .takes_orders = true},
    Page{.path = faults_path, .render = injected_faults, .takes_orders = true},
};

/// Nothing if the request is an order that may be taken.
std::optional<Reply> reply_to(const http::Head& request, const std::optional<Guard>& guard,
                              const Overview& overview, Instant now) {
  const auto* page = std::ranges::find_if(pages, [path = request.path()](const Page& one) {
    return one.render != nullptr ? path == one.path : path.starts_with(one.path);
  });
  if (page == pages.end() || (page->audience == Audience::operators && !guard)) return no_such_page();
  if (page->takes_orders && request.method == "POST") {
    const auto rejection = guard->vet_change(request);
    return rejection ? std::optional{error_reply(*rejection)} : std::nullopt;
  }
  if (request.method != "GET" && request.method != "HEAD")
    return wrong_method(page->takes_orders ? "GET, HEAD, POST" : "GET, HEAD");
  const auto rejection = page->audience == Audience::operators ? guard->vet_reading(request) : std::nullopt;
  if (rejection) return error_reply(*rejection);
  return page->render != nullptr ? page->render(overview, now) : file_reply(request.path());
}

}  // namespace

Port::Port(net::Loop& loop, std::vector<net::Descriptor> sockets, const http::Patience& patience,
           const Overview& overview, std::optional<Guard> guard)
    : loop_{loop}, overview_{overview}, guard_{std::move(guard)}, lobby_{loop, patience} {
  for (net::Descriptor& socket : sockets) {
    listeners_.emplace_back(loop, std::move(socket),
                            [this](net::Descriptor client) { lobby_.admit(std::move(client), *this); });
  }
}

std::unique_ptr<http::Handler> Port::serve(http::ServerStream& stream) {
  const Instant now = loop_.read_clock();
  const std::optional<Reply> reply = reply_to(stream.request(), guard_, overview_, now);
  if (!reply) return std::make_unique<OrderTaker>(stream, overview_, now);
  send_reply(stream, *reply);
  return nullptr;
}

}  // namespace ballast::sidecar::admin

#include "ballast/sidecar/admin/order_taker.hpp"

#include <fmt/format.h>

#include "ballast/sidecar/admin/status.hpp"

namespace ballast::sidecar::admin {
namespace {

constexpr std::size_t largest_order = 8192;
constexpr http::Rejection order_too_large{.status = 413, .why = "an order may take at most 8 KiB"};

}  // namespace

OrderTaker::OrderTaker(http::ServerStream& stream, const Overview& overview, Instant now)
    : stream_{stream}, overview_{overview}, deadline_{after(now, overview.file().head_timeout)} {}

std::optional<Instant> OrderTaker::advance(Instant now) {
  const std::optional<Reply> reply = read(now);
  if (!reply) return deadline_;
  send_reply(stream_, *reply);
  return std::nullopt;
}

std::optional<Reply> OrderTaker::read(Instant now) {
  if (stream_.request().length.value_or(0) > largest_order) return error_reply(order_too_large);
  if (stream_.awaits_continue()) {
    http::Head go_on;
    go_on.status = 100;
    go_on.phrase = "Continue";
    stream_.inform(go_on);
  }
  http::Piece piece = stream_.read();
  for (; piece.kind == http::Piece::Kind::data; piece = stream_.read()) {
    if (body_.size() + piece.data.size() > largest_order) return error_reply(order_too_large);
    body_ += piece.data;
  }
  if (piece.kind == http::Piece::Kind::end)
    return stream_.request().path() == faults_path ? inject(now) : obey(now);
  if (piece.kind == http::Piece::Kind::broken) return error_reply({.why = "the order was cut short"});
  if (now >= deadline_) return error_reply({.status = 408, .why = "the order did not arrive in time"});
  return std::nullopt;
}

Reply OrderTaker::obey(Instant now) {
  const auto order = read_order(body_);
  if (!order) return error_reply({.why = order.error()});
  const std::string& service = overview_.file().service;
  if (order->service.value_or(service) != service) {
    return error_reply({.status = 409,
                        .why = fmt::format("this sidecar is for {}, not for {}; give each its own `admin`",
                                           config::shown(service), config::shown(*order->service))});
  }
  const auto changed = overview_.switchboard.carry_out(*order, net::to_string(stream_.peer()), now);
  if (!changed) return error_reply({.status = 422, .why = changed.error()});
  return {.type = json_type, .body = switches_json(overview_, now, *changed)};
}

Reply OrderTaker::inject(Instant now) {
  const auto order = faults::read_order(body_);
  if (!order) return error_reply({.why = order.error()});
  if (const auto refusal = overview_.injector->carry_out(*order, net::to_string(stream_.peer()), now))
    return error_reply({.status = refusal->status, .why = refusal->why});
  return {.type = json_type, .body = faults_json(overview_, now)};
}

}  // namespace ballast::sidecar::admin

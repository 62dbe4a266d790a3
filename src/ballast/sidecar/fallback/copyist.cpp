#include "ballast/sidecar/fallback/copyist.hpp"

#include <algorithm>
#include <utility>

#include "ballast/sidecar/fallback/key.hpp"
#include "ballast/sidecar/proxy/grpc.hpp"

namespace ballast::sidecar {
namespace {

/// A body of unknown length that still flows after this is a stream.
constexpr Duration longest_flow = std::chrono::seconds{1};

}  // namespace

void Copyist::begin(const http::Head& reply, Instant now) {
  const bool read = is_read(request_.head(), route_.config);
  if (!read && !config::answers_writes(route_.config)) return;
  std::optional<StaleKey> key = stale_key_of(request_, route_);
  if (!key) return;
  if (!read) began_ = store_.mark();  // or its own invalidation would count against it
  key_ = std::move(*key);
  came_ = now;
  copy_ = Copy::of(reply, request_.head(), route_.config.rules);
  if (!copy_) return give_up(true);
  static_cast<void>(hold(reply.has_body ? reply.length.value_or(0) : 0));
}

void Copyist::add(std::string_view data, Instant now) {
  if (!copy_) return;
  if (!copy_->length && between(came_, now) > longest_flow) return give_up(true);
  const std::size_t size = copy_->body.size() + data.size();
  if (size <= copy_->body.capacity() || hold(size)) copy_->body.append(data);
}

void Copyist::end(http::Fields trailers) {
  if (!copy_) return;
  if (request_.is_grpc && copy_->has_body) {
    const Reason reason = context::reason_for(grpc::status_in(trailers).value_or(500));
    if (reason != Reason::ok) return give_up(is_healthy(reason));
    for (const http::Field& field : trailers) copy_->trailers.emplace_back(field.name, field.value);
  } else if (!trailers.empty()) {
    return give_up(true);
  } else if (copy_->has_body) {
    copy_->length = copy_->body.size();
  }
  copy_->body.shrink_to_fit();
  const std::size_t bytes = copy_->bytes_without_body() + copy_->body.size();
  room_.release();
  store_.keep(std::move(key_), std::make_shared<const Copy>(std::move(*copy_)), bytes, began_, came_);
  copy_.reset();
}

/// Makes room for a body of this size, or gives up.
bool Copyist::hold(std::uint64_t body_size) {
  std::string& body = copy_->body;
  const std::size_t rest = StaleStore::cost_of(key_, copy_->bytes_without_body());
  const bool too_large = body_size > store_.largest() || rest + body_size > store_.largest();
  const std::size_t capacity = std::max<std::size_t>(body_size, 2 * body.capacity());
  if (too_large || !room_.grow_to(rest + capacity)) {
    give_up(too_large);
    return false;
  }
  body.reserve(capacity);
  return true;
}

void Copyist::give_up(bool drop_earlier) {
  if (drop_earlier) store_.drop(key_);
  copy_.reset();
  key_ = {};
  room_.release();
}

}  // namespace ballast::sidecar

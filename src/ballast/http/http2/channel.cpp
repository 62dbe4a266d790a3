#include "ballast/http/http2/channel.hpp"

#include <algorithm>

#include "ballast/http/http2/session.hpp"

namespace ballast::http::http2 {
namespace {

/// Less is gathered, so that a small body leaves in one frame with the end of its stream.
constexpr std::size_t worth_a_frame = std::size_t{16} * 1024;

}  // namespace

void Channel::on_data(std::string_view data) {
  heard_body_ = true;
  inbox_.consume(std::exchange(given_, 0));
  if (inbox_.empty() && borrowed_.empty()) {
    borrowed_ = data;
  } else {
    keep_borrowed();
    inbox_.append(data);
  }
  notify();
}

void Channel::keep_borrowed() {
  if (!borrowed_.empty()) inbox_.append(std::exchange(borrowed_, {}));
}

Piece Channel::take() {
  if (given_ > 0) inbox_.consume(std::exchange(given_, 0));
  given_ = inbox_.size();
  const std::string_view data = given_ > 0 ? inbox_.view() : std::exchange(borrowed_, {});
  if (!data.empty()) {
    taken_ += data.size();
    if (session_ != nullptr && !input_ended_) session_->grant(*this, data.size());
    return {.kind = Piece::Kind::data, .data = data};
  }
  if (input_ended_)
    return {.kind = Piece::Kind::end, .trailers = trailers_in_ ? trailers_in_->fields : Fields{}};
  return {.kind = session_ != nullptr ? Piece::Kind::pending : Piece::Kind::broken};
}

const nghttp2_data_provider* Channel::begin_output(bool has_body) {
  output_ = has_body ? Output::flowing : Output::framed;
  return has_body ? &Session::body_source : nullptr;
}

void Channel::put(std::string_view data) {
  if (session_ == nullptr || output_ != Output::flowing) return;
  offered_ = data;
  if (!stalled_ && unframed() >= worth_a_frame) push();
  if (!offered_.empty()) outbox_.append(std::exchange(offered_, {}));
}

void Channel::end(Fields trailers) {
  if (output_ == Output::flowing) output_ = Output::ending;
  trailers_out_ = trailers;
  push();
  trailers_out_ = {};
  if (output_ != Output::ending) return;
  for (const Field& field : trailers) kept_trailers_.emplace_back(field.name, field.value);
}

void Channel::push() {
  if (session_ == nullptr) return;
  const auto has_more = [this] { return unframed() > 0 || output_ == Output::ending; };
  if (has_more() && std::exchange(is_deferred_, false)) nghttp2_session_resume_data(session_->native(), id_);
  session_->send();
  stalled_ = session_ != nullptr && has_more();
}

ssize_t Channel::size_next_frame(std::size_t most, std::uint32_t& flags) {
  const std::size_t size = std::min(most, unframed());
  const bool is_last = size == unframed() && output_ == Output::ending;
  if (size == unframed() && std::exchange(stalled_, false)) notify();
  if (size == 0 && !is_last) {
    is_deferred_ = true;
    return NGHTTP2_ERR_DEFERRED;
  }
  flags |= NGHTTP2_DATA_FLAG_NO_COPY;
  if (!is_last) return static_cast<ssize_t>(size);

  output_ = Output::framed;
  flags |= NGHTTP2_DATA_FLAG_EOF;
  FieldList trailers;
  for (const Field& field : trailers_out_) trailers.add_trailer(field.name, field.value);
  for (const auto& [name, value] : kept_trailers_) trailers.add_trailer(name, value);
  if (trailers.size() > 0) {
    flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
    if (nghttp2_submit_trailer(session_->native(), id_, trailers.data(), trailers.size()) != 0)
      return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
  }
  return static_cast<ssize_t>(size);
}

std::string_view Channel::take_offered(std::size_t size) {
  const std::string_view taken = offered_.substr(0, size);
  offered_.remove_prefix(size);
  return taken;
}

void Channel::fill_frame(net::Buffer& output, std::size_t size) {
  const std::string_view gathered = outbox_.view().substr(0, size);
  output.append(gathered);
  output.append(take_offered(size - gathered.size()));
  outbox_.consume(gathered.size());
}

void Channel::reset(std::uint32_t code) {
  if (session_ != nullptr) session_->reset(*this, code);
}

}  // namespace ballast::http::http2

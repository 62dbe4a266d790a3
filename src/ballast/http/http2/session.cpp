#include "ballast/http/http2/session.hpp"

#include <array>
#include <utility>

namespace ballast::http::http2 {
namespace {

// Only the streams' windows hold the peer back, so a stalled stream leaves the others alone. They start
// small, and a few that prove to be busy are widened, which bounds the memory of a connection.
constexpr std::uint32_t window_for_requests = 64 * 1024;
constexpr std::uint32_t window_for_replies = 256 * 1024;
constexpr std::int32_t wide_window = 1024 * 1024;
constexpr std::size_t most_wide_streams = 16;

constexpr double most_idle_frames = 5000;
constexpr double idle_frames_per_second = 100;
/// Each frame of ours may fairly draw two window updates, a ping and a reset.
constexpr double idle_frames_per_frame_sent = 4;
constexpr std::size_t most_continuations = 32;
constexpr std::size_t most_queued_frames = 4096;

/// Less is copied, and shares a system call with what other streams have.
constexpr std::size_t worth_gathering = std::size_t{48} * 1024;
constexpr std::size_t full_output = net::Buffer::usual_capacity - (std::size_t{17} * 1024);

}  // namespace

Session::Session(net::Loop& loop, net::Wire wire, Side side, std::uint32_t most_streams)
    : loop_{loop},
      socket_{loop, std::move(wire), *this},
      tending_{loop.news(), settler_},
      timer_{loop, alarm_},
      native_{make_native(side)},
      first_window_{side == Side::server ? window_for_requests : window_for_replies},
      idle_frames_{most_idle_frames, idle_frames_per_second, loop.now()} {
  socket_.stay();
  const auto setting = [](std::int32_t id, std::uint32_t value) {
    return nghttp2_settings_entry{.settings_id = id, .value = value};
  };
  const std::array settings{side == Side::server
                                ? setting(NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, most_streams)
                                : setting(NGHTTP2_SETTINGS_ENABLE_PUSH, 0),
                            setting(NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, first_window_),
                            setting(NGHTTP2_SETTINGS_MAX_HEADER_LIST_SIZE, head_limit),
                            setting(NGHTTP2_SETTINGS_NO_RFC7540_PRIORITIES, 1)};
  nghttp2_submit_settings(native(), NGHTTP2_FLAG_NONE, settings.data(), settings.size());
  nghttp2_session_set_local_window_size(native(), NGHTTP2_FLAG_NONE, 0, NGHTTP2_MAX_WINDOW_SIZE);
  tend_soon();
}

Session::~Session() {
  keep_borrowed();
  while (!channels_.empty()) detach(channels_.front());
}

void Session::wake() {
  const std::string_view input = socket_.input().substr(parsed_);
  parsed_ += input.size();
  bytes_heard_ += input.size();
  if (!over_ && !input.empty()) {
    const ssize_t result =
        nghttp2_session_mem_recv(native(), reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
    if (result < 0 || nghttp2_session_get_outbound_queue_size(native()) > most_queued_frames)
      terminate(result == NGHTTP2_ERR_BAD_CLIENT_MAGIC ? NGHTTP2_PROTOCOL_ERROR : NGHTTP2_ENHANCE_YOUR_CALM);
  }
  send();
  // After a failed send the rest of the input is still to come, and may hold whole replies.
  if (socket_.input_ended()) break_off();
  tend_soon();
}

void Session::settle() {
  keep_borrowed();
  if (parsed_ > 0) socket_.consume(std::exchange(parsed_, 0));
  send();
  if (nghttp2_session_want_read(native()) == 0 && nghttp2_session_want_write(native()) == 0) break_off();
  const Instant now = loop_.now();
  if (now >= due_) due_ = never;
  tend(now);
}

void Session::keep_borrowed() {
  borrowers_.clear_and_dispose([](Channel* channel) { channel->keep_borrowed(); });
}

void Session::send() {
  while (!over_ && !socket_.congested()) {
    const std::uint8_t* bytes = nullptr;
    const ssize_t size = nghttp2_session_mem_send(native(), &bytes);
    gathering_.send(socket_);
    if (size < 0) break_off();
    if (size <= 0) break;
    socket_.output().append({reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)});
    if (socket_.output().size() >= full_output) socket_.flush();
  }
  socket_.flush_soon();
}

int Session::send_data(const nghttp2_frame& frame, std::string_view header) {
  idle_frames_.earn(idle_frames_per_frame_sent);
  Channel& channel = *channel_of(frame.hd.stream_id);
  const bool is_large = channel.offered_.size() >= worth_gathering || !gathering_.empty();
  if (is_large && channel.outbox_.empty() && socket_.tls() == nullptr) {
    gathering_.add(header, channel.take_offered(frame.hd.length));
    if (gathering_.is_full()) gathering_.send(socket_);
  } else {
    gathering_.send(socket_);
    socket_.output().append(header);
    channel.fill_frame(socket_.output(), frame.hd.length);
    if (socket_.output().size() >= full_output) socket_.flush();
  }
  return socket_.congested() ? NGHTTP2_ERR_PAUSE : 0;
}

void Session::terminate(std::uint32_t code) {
  if (!over_) nghttp2_session_terminate_session(native(), code);
  send();
  break_off();
}

void Session::break_off() {
  if (std::exchange(over_, true)) return;
  // A request that leaves after its stream has closed would pass for one that was never sent.
  socket_.flush();
  while (!channels_.empty()) close(channels_.front(), std::nullopt);
  tend_soon();
}

void Session::attach(Channel& channel) {
  channel.session_ = this;
  channels_.push_back(channel);
  ++open_streams_;
  idle_frames_.earn(idle_frames_per_frame_sent);
}

void Session::detach(Channel& channel) {
  channel.session_ = nullptr;
  channel.stalled_ = false;
  channel.Link<Carried>::unlink();
  --open_streams_;
  if (channel.is_wide_) --wide_streams_;
}

void Session::close(Channel& channel, std::optional<std::uint32_t> code) {
  channel.on_close(code);
  detach(channel);
  channel.notify();
  tend_soon();
}

void Session::submit_reset(const Channel& channel, std::uint32_t code) {
  nghttp2_session_set_stream_user_data(native(), channel.id_, nullptr);
  nghttp2_submit_rst_stream(native(), NGHTTP2_FLAG_NONE, channel.id_, code);
}

void Session::reset(Channel& channel, std::uint32_t code) {
  if (channel.id_ > 0) submit_reset(channel, code);
  detach(channel);
  tend_soon();
}

void Session::grant(Channel& channel, std::size_t size) {
  nghttp2_session_consume_stream(native(), channel.id_, size);
  if (!channel.is_wide_ && channel.taken_ >= first_window_ / 2 && wide_streams_ < most_wide_streams) {
    channel.is_wide_ = true;
    ++wide_streams_;
    nghttp2_session_set_local_window_size(native(), NGHTTP2_FLAG_NONE, channel.id_, wide_window);
  }
  tend_soon();
}

Channel* Session::channel_of(std::int32_t id) {
  return static_cast<Channel*>(nghttp2_session_get_stream_user_data(native(), id));
}

bool Session::may_begin(const nghttp2_frame_hd& header) {
  if (header.type == NGHTTP2_DATA && header.length > 0) return true;
  continuations_ = header.type == NGHTTP2_CONTINUATION ? continuations_ + 1 : 0;
  return continuations_ <= most_continuations && idle_frames_.spend(loop_.now());
}

void Session::take_frame(const nghttp2_frame& frame) {
  on_frame(frame);
  const bool ends = (frame.hd.flags & NGHTTP2_FLAG_END_STREAM) != 0;
  Channel* channel = nullptr;
  if (frame.hd.type == NGHTTP2_HEADERS) channel = take_head(frame.headers, ends);
  if (frame.hd.type == NGHTTP2_DATA && ends) channel = channel_of(frame.hd.stream_id);
  if (channel == nullptr) return;
  channel->input_ended_ = ends;
  channel->notify();
}

Channel* Session::take_head(const nghttp2_headers& frame, bool ends) {
  head_began_ = never;
  HeadPtr head = head_.finish();
  if (head) head->has_body = !ends;
  const std::int32_t id = frame.hd.stream_id;
  Channel* channel = frame.cat == NGHTTP2_HCAT_REQUEST ? on_stream(id) : channel_of(id);
  if (channel == nullptr || channel->on_head(head)) return channel;
  if (head) {
    channel->trailers_in_ = std::move(head);
    return channel;
  }
  submit_reset(*channel, NGHTTP2_ENHANCE_YOUR_CALM);
  close(*channel, NGHTTP2_ENHANCE_YOUR_CALM);
  return nullptr;
}

void Session::take_data(std::int32_t id, std::string_view data) {
  nghttp2_session_consume_connection(native(), data.size());
  Channel* channel = channel_of(id);
  if (channel == nullptr || data.empty()) return;
  channel->on_data(data);
  if (!channel->Link<Borrowing>::is_linked()) borrowers_.push_back(*channel);
}

}  // namespace ballast::http::http2

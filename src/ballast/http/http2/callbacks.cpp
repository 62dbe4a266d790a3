#include <new>

#include "ballast/http/http2/session.hpp"

// How nghttp2 is set up, and how what it reports reaches a session.

namespace ballast::http::http2 {

struct Session::Callbacks {
  /// A few bytes can repeat a large field from the table, so a head is not read on for ever only to refuse
  /// it.
  static constexpr std::size_t largest_refused_head = 4 * head_limit;

  static Session& session_of(void* user) { return *static_cast<Session*>(user); }
  static std::string_view text_of(const std::uint8_t* bytes, std::size_t size) {
    return {reinterpret_cast<const char*>(bytes), size};
  }

  static int begin_frame(nghttp2_session* /*native*/, const nghttp2_frame_hd* header, void* user) {
    return session_of(user).may_begin(*header) ? 0 : NGHTTP2_ERR_CALLBACK_FAILURE;
  }

  static int begin_head(nghttp2_session* /*native*/, const nghttp2_frame* frame, void* user) {
    Session& session = session_of(user);
    session.head_.begin();
    session.head_began_ = session.loop_.now();
    session.head_stream_ = frame->hd.stream_id;
    return 0;
  }

  static int field(nghttp2_session* /*native*/, const nghttp2_frame* /*frame*/, const std::uint8_t* name,
                   std::size_t name_size, const std::uint8_t* value, std::size_t value_size,
                   std::uint8_t /*flags*/, void* user) {
    HeadReader& head = session_of(user).head_;
    head.add(text_of(name, name_size), text_of(value, value_size));
    return head.size() <= largest_refused_head ? 0 : NGHTTP2_ERR_CALLBACK_FAILURE;
  }

  /// Some versions would drop the field, and pass the message on without it.
  static int invalid_field(nghttp2_session* /*native*/, const nghttp2_frame* /*frame*/,
                           nghttp2_rcbuf* /*name*/, nghttp2_rcbuf* /*value*/, std::uint8_t /*flags*/,
                           void* /*user*/) {
    return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
  }

  static int data(nghttp2_session* /*native*/, std::uint8_t /*flags*/, std::int32_t id,
                  const std::uint8_t* bytes, std::size_t size, void* user) {
    session_of(user).take_data(id, text_of(bytes, size));
    return 0;
  }

  static int frame(nghttp2_session* /*native*/, const nghttp2_frame* frame, void* user) {
    session_of(user).take_frame(*frame);
    return 0;
  }

  static int close(nghttp2_session* /*native*/, std::int32_t id, std::uint32_t code, void* user) {
    Session& session = session_of(user);
    // A head that nghttp2 gives up on is never reported as ended.
    if (id == session.head_stream_) session.head_began_ = never;
    if (Channel* channel = session.channel_of(id)) session.close(*channel, code);
    return 0;
  }

  static ssize_t size_data(nghttp2_session* /*native*/, std::int32_t id, std::uint8_t* /*bytes*/,
                           std::size_t most, std::uint32_t* flags, nghttp2_data_source* /*source*/,
                           void* user) {
    Channel* channel = session_of(user).channel_of(id);
    return channel != nullptr ? channel->size_next_frame(most, *flags) : ssize_t{NGHTTP2_ERR_DEFERRED};
  }

  static int send_data(nghttp2_session* /*native*/, nghttp2_frame* frame, const std::uint8_t* header,
                       std::size_t /*size*/, nghttp2_data_source* /*source*/, void* user) {
    return session_of(user).send_data(*frame, text_of(header, frame_header_size));
  }
};

const nghttp2_data_provider Session::body_source{.source = {}, .read_callback = Callbacks::size_data};

nghttp2_session* Session::make_native(Side side) {
  const auto check = [](int result) {
    if (result != 0) throw std::bad_alloc{};
  };
  nghttp2_session_callbacks* callbacks = nullptr;
  check(nghttp2_session_callbacks_new(&callbacks));
  const std::unique_ptr<nghttp2_session_callbacks, decltype(&nghttp2_session_callbacks_del)> owned_callbacks{
      callbacks, nghttp2_session_callbacks_del};
  nghttp2_session_callbacks_set_on_begin_frame_callback(callbacks, Callbacks::begin_frame);
  nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, Callbacks::begin_head);
  nghttp2_session_callbacks_set_on_header_callback(callbacks, Callbacks::field);
  nghttp2_session_callbacks_set_on_invalid_header_callback2(callbacks, Callbacks::invalid_field);
  nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, Callbacks::data);
  nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, Callbacks::frame);
  nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, Callbacks::close);
  nghttp2_session_callbacks_set_send_data_callback(callbacks, Callbacks::send_data);

  nghttp2_option* options = nullptr;
  check(nghttp2_option_new(&options));
  const std::unique_ptr<nghttp2_option, decltype(&nghttp2_option_del)> owned_options{options,
                                                                                     nghttp2_option_del};
  nghttp2_option_set_no_auto_window_update(options, 1);
  // Room for the largest head that we accept, and for what is added to it.
  nghttp2_option_set_max_send_header_block_length(options, 2 * head_limit);

  nghttp2_session* native = nullptr;
  const auto make = side == Side::server ? nghttp2_session_server_new3 : nghttp2_session_client_new3;
  nghttp2_mem allocator = recycling_allocator();
  check(make(&native, callbacks, this, options, &allocator));
  return native;
}

}  // namespace ballast::http::http2

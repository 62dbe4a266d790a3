#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/intrusive/list.hpp>
#include <nghttp2/nghttp2.h>

#include "ballast/http/http2/memory.hpp"
#include "ballast/http/stream.hpp"
#include "ballast/net/buffer.hpp"
#include "ballast/net/loop.hpp"

namespace ballast::http::http2 {

class Session;

/// A place in a `Chain`, which its holder leaves by being destroyed.
template <class Tag>
using Link = boost::intrusive::list_base_hook<boost::intrusive::tag<Tag>,
                                              boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

template <class Member, class Tag>
using Chain = boost::intrusive::list<Member, boost::intrusive::base_hook<Link<Tag>>,
                                     boost::intrusive::constant_time_size<false>>;

struct Carried;
struct Borrowing;

/// What a stream is on either side of a connection: a body and trailers each way, under flow control. The
/// peer gets more window only as the incoming body is taken, and the outgoing one stalls when the peer gives
/// none.
class Channel : public Link<Carried>, public Link<Borrowing>, Pinned {
 public:
  static void* operator new(std::size_t size) { return allocate(size); }
  static void operator delete(void* memory) { deallocate(memory); }

 protected:
  /// `watcher` is woken whenever the stream may have made progress.
  Channel(net::Loop& loop, net::Watcher& watcher) : news_{loop.news(), watcher} {}
  /// Cancels the stream if it is still open.
  ~Channel() { reset(NGHTTP2_CANCEL); }

  // As those of a `Stream`:
  [[nodiscard]] Piece take();
  void put(std::string_view data);
  void end(Fields trailers);
  [[nodiscard]] bool is_stalled() const { return stalled_; }

  /// Has as much framed as the windows and the socket allow.
  void push();
  /// Closes the stream without a word to the watcher.
  void reset(std::uint32_t code);
  void notify() { news_.join(); }

  /// For submitting the head: the source of the body, or null if the head ends the message.
  [[nodiscard]] const nghttp2_data_provider* begin_output(bool has_body);

  /// Null before the stream has a connection, and once it has closed.
  [[nodiscard]] Session* session() const { return session_; }
  [[nodiscard]] std::int32_t id() const { return id_; }
  void set_id(std::int32_t id) { id_ = id; }

  [[nodiscard]] bool has_heard_body() const { return heard_body_; }
  [[nodiscard]] bool input_ended() const { return input_ended_; }
  /// The outgoing message has been handed over whole.
  [[nodiscard]] bool output_ended() const { return output_ == Output::framed; }
  [[nodiscard]] std::size_t unframed() const { return outbox_.size() + offered_.size(); }

 private:
  friend Session;

  enum class Output : std::uint8_t { unbegun, flowing, ending, framed };

  // The session reports these from inside nghttp2, so none may run the watcher.

  /// `head` is null if it was too large. Returns false to have it taken for trailers.
  virtual bool on_head(HeadPtr& /*head*/) { return false; }
  /// `code` is nothing if the whole connection has gone.
  virtual void on_close(std::optional<std::uint32_t> /*code*/) {}

  void on_data(std::string_view data);
  /// What `on_data` has lent is about to go.
  void keep_borrowed();
  [[nodiscard]] ssize_t size_next_frame(std::size_t most, std::uint32_t& flags);
  [[nodiscard]] std::string_view take_offered(std::size_t size);
  void fill_frame(net::Buffer& output, std::size_t size);

  net::Batch<net::Watcher>::Entry news_;
  Session* session_ = nullptr;
  std::int32_t id_ = 0;

  // A body that comes in one frame and is taken at once is never copied.
  std::string_view borrowed_;
  net::Buffer inbox_;
  std::size_t given_ = 0;  // of the inbox, in the last piece
  std::uint64_t taken_ = 0;
  HeadPtr trailers_in_;
  bool heard_body_ = false;
  bool input_ended_ = false;
  bool is_wide_ = false;

  // The views last only while their writer waits, and what is left of them then is copied.
  net::Buffer outbox_;
  std::string_view offered_;
  Fields trailers_out_;
  std::vector<std::pair<std::string, std::string>> kept_trailers_;
  Output output_ = Output::unbegun;
  bool is_deferred_ = false;
  bool stalled_ = false;
};

}  // namespace ballast::http::http2

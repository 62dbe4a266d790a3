#pragma once

#include <memory>

#include "ballast/http/http1/parser.hpp"
#include "ballast/http/stream.hpp"
#include "ballast/net/socket.hpp"

namespace ballast::http::http1 {

/// Reads one message after another from a socket.
class Reader {
 public:
  explicit Reader(net::Socket& socket) : socket_{socket} {}

  /// Fills `head`, which must be clear, if the verdict is `fine`.
  [[nodiscard]] Parser::Verdict read_head(Parser::Expect expect, Head& head);
  [[nodiscard]] Piece read_body();

  /// Takes all that follows the last head for its body.
  void read_until_close() {
    body_ = Body::until_close;
    framing_.keep_alive = false;
  }

  /// Lets go of what the last piece pointed into.
  void release();

  /// The last message has been read to its end, which the next one may follow.
  [[nodiscard]] bool is_done() const { return body_ == Body::done; }
  [[nodiscard]] bool keep_alive() const { return framing_.keep_alive; }

 private:
  enum class Body : std::uint8_t { done, counted, until_close, chunks, broken };

  [[nodiscard]] Piece read_chunks();
  [[nodiscard]] Piece without_input() const;

  net::Socket& socket_;
  net::Recycled<Parser> parser_;  // kept after the head only for chunks
  std::uint64_t left_ = 0;        // of a counted body
  std::size_t lent_ = 0;
  std::size_t searched_ = 0;  // how much of an incomplete head is known not to hold its end
  Parser::Framing framing_;
  Body body_ = Body::done;
};

}  // namespace ballast::http::http1

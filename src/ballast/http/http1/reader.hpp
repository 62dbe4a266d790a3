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

  /// Lets go of the input that the last piece pointed into.
  void release() { socket_.consume(std::exchange(lent_, 0)); }

  /// The last message has been read to its end, which the next one may follow.
  [[nodiscard]] bool is_done() const { return parser_->is_done(); }
  [[nodiscard]] bool keep_alive() const { return parser_->framing().keep_alive; }

 private:
  [[nodiscard]] Piece without_input() const;

  net::Socket& socket_;
  std::unique_ptr<Parser> parser_ = Parser::make();
  std::size_t lent_ = 0;
  std::size_t searched_ = 0;  // how much of an incomplete head is known not to hold its end
  bool broken_ = false;
};

}  // namespace ballast::http::http1

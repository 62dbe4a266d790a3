#include "ballast/http/http1/reader.hpp"

#include <utility>

namespace ballast::http::http1 {

using Verdict = Parser::Verdict;

Verdict Reader::read_head(Parser::Expect expect, Head& head) {
  const std::string_view input = socket_.input();
  // Parsing again after each byte of a head that trickles in would take quadratic time.
  if (searched_ > 0 && input.size() < head_limit) {
    const std::string_view news = input.substr(searched_ - std::min<std::size_t>(searched_, 2));
    if (!news.contains("\n\r\n") && !news.contains("\n\n")) {
      searched_ = input.size();
      return Verdict::incomplete;
    }
  }
  searched_ = 0;
  net::Recycled<Parser> parser = net::Recycler<Parser>::take();
  const auto [verdict, used] = parser->parse_head(expect, input, head, framing_);
  if (verdict == Verdict::fine) {
    left_ = head.length.value_or(0);
    body_ = head.length ? Body::counted : Body::chunks;
    if (framing_.until_close) body_ = Body::until_close;
    if (!head.has_body) body_ = Body::done;
    parser_ = body_ == Body::chunks ? std::move(parser) : nullptr;
    head.own(input.substr(0, used));
    socket_.consume(used);
    return verdict;
  }
  head.clear();
  if (verdict != Verdict::incomplete) return verdict;
  searched_ = input.size();
  return input.size() >= head_limit ? Verdict::too_large : verdict;
}

Piece Reader::read_body() {
  if (body_ == Body::done)
    return {.kind = Piece::Kind::end, .trailers = parser_ ? parser_->trailers() : Fields{}};
  if (body_ == Body::chunks || body_ == Body::broken) return read_chunks();
  release();
  std::string_view data = socket_.input();
  if (data.empty()) return without_input();
  if (body_ == Body::counted) {
    data = data.substr(0, left_);
    left_ -= data.size();
    socket_.expect(left_);
    if (left_ == 0) body_ = Body::done;
  }
  lent_ = data.size();
  return {.kind = Piece::Kind::data, .data = data};
}

Piece Reader::read_chunks() {
  while (body_ == Body::chunks) {
    release();
    const std::string_view input = socket_.input();
    if (input.empty()) return without_input();

    std::string_view data;
    const auto [verdict, used] = parser_->parse_chunks(input, data);
    lent_ = used;
    if (verdict == Verdict::incomplete && input.size() < head_limit) return without_input();
    if (verdict != Verdict::fine || (data.empty() && used > head_limit)) {
      body_ = Body::broken;
    } else if (parser_->has_last_chunk()) {
      body_ = Body::done;
    } else if (!data.empty()) {
      return {.kind = Piece::Kind::data, .data = data};
    }
  }
  return body_ == Body::done ? read_body() : Piece{.kind = Piece::Kind::broken};
}

void Reader::release() {
  if (lent_ > 0) socket_.consume(std::exchange(lent_, 0));
  if (body_ == Body::done) parser_.reset();
}

Piece Reader::without_input() const {
  if (!socket_.input_ended()) return {};
  const bool whole = body_ == Body::until_close && !socket_.broken();
  return {.kind = whole ? Piece::Kind::end : Piece::Kind::broken};
}

}  // namespace ballast::http::http1

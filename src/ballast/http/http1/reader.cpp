#include "ballast/http/http1/reader.hpp"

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
  const auto [verdict, used] = parser_->parse_head(expect, input, head);
  if (verdict == Verdict::fine) {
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
  while (!broken_) {
    if (parser_->is_done()) return {.kind = Piece::Kind::end, .trailers = parser_->trailers()};
    release();
    const std::string_view input = socket_.input();
    if (input.empty()) return without_input();

    std::string_view data;
    const auto [verdict, used] = parser_->parse_body(input, data);
    lent_ = used;
    if (verdict == Verdict::incomplete && input.size() < head_limit) return without_input();
    broken_ = verdict != Verdict::fine;
    if (!broken_ && !data.empty()) return {.kind = Piece::Kind::data, .data = data};
  }
  return {.kind = Piece::Kind::broken};
}

Piece Reader::without_input() const {
  if (!socket_.input_ended()) return {};
  const bool whole = parser_->framing().until_close && !socket_.broken();
  return {.kind = whole ? Piece::Kind::end : Piece::Kind::broken};
}

}  // namespace ballast::http::http1

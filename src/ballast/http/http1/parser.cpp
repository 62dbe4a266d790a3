#include "ballast/http/http1/parser.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <boost/beast/http/basic_parser.hpp>

namespace ballast::http::http1 {
namespace beast_grammar {

namespace beast = boost::beast::http;
using Error = boost::beast::error_code;
using Text = boost::beast::string_view;
using Verdict = Parser::Verdict;

constexpr std::size_t most_connection_options = 64;

/// What has been seen of one message.
struct Message {
  void start(Head& empty) {
    head = &empty;
    fields = &empty.fields;
    connection_options.clear();
    field_count = codings = 0;
    ends_in_chunked = false;
    verdict = Verdict::fine;
  }

  void add(std::string_view name, std::string_view value) {
    const Field field{.name = name, .value = value, .known = recognise(name)};
    if (is_folded(field)) {
      verdict = Verdict::malformed;
    } else if (++field_count > field_limit) {
      verdict = Verdict::too_large;
    } else if (!is_hop_by_hop(field.known)) {
      fields->emplace_back(name, value, field.known);
    } else if (head != nullptr) {
      note_hop_by_hop(field);
    }
  }

  /// The standard lets us refuse a value that spans lines. Beast joins its parts in a buffer of its own.
  [[nodiscard]] bool is_folded(const Field& field) const {
    if (field.value.begin() == field.name.end() + 2) return false;
    const std::less<> before;
    if (before(field.value.begin(), input.begin()) || before(input.end(), field.value.begin())) return true;
    const std::string_view gap{field.name.end(), field.value.begin()};
    return gap.contains('\r');
  }

  void note_hop_by_hop(const Field& field) {
    if (field.known == Known::content_length) return;
    if (field.known == Known::connection && field.value == "keep-alive") return;
    for (std::string_view list = field.value; !list.empty();) {
      const std::string_view member = pop_member(list);
      if (field.known == Known::transfer_encoding) {
        ++codings;
        ends_in_chunked = same_token(member, "chunked");  // Beast ignores what follows the word
      } else if (field.known == Known::upgrade) {
        head->is_websocket |= same_token(member, "websocket");
      } else if (field.known == Known::te) {
        head->accepts_trailers |= same_token(member, "trailers");
      } else if (field.known == Known::connection && !same_token(member, "keep-alive") &&
                 !same_token(member, "close")) {
        connection_options.push_back(member);
      }
    }
    if (field.known == Known::transfer_encoding && field.value.empty()) ++codings;
  }

  std::string_view input{};
  Head* head = nullptr;  // null once the head is done
  std::vector<Field>* fields = nullptr;
  std::string_view data{};
  std::vector<std::string_view> connection_options{};
  std::size_t field_count = 0;
  std::size_t codings = 0;
  bool ends_in_chunked = false;
  Verdict verdict = Verdict::fine;
};

template <bool IsRequest>
class Grammar final : public beast::basic_parser<IsRequest> {
 public:
  explicit Grammar(Message& message) : message_{message} {
    this->header_limit(head_limit);
    this->body_limit(boost::none);
  }

  Parser::Step step(std::string_view input) {
    message_.input = input;
    Error error;
    const std::size_t used = this->put(boost::asio::const_buffer{input.data(), input.size()}, error);
    if (!error || message_.verdict != Verdict::fine) return {.verdict = message_.verdict, .used = used};
    if (error == beast::error::need_more) return {.verdict = Verdict::incomplete, .used = used};
    return {.verdict = error == beast::error::header_limit ? Verdict::too_large : Verdict::malformed};
  }

 private:
  void on_request_impl(beast::verb /*verb*/, Text method, Text target, int version,
                       Error& /*error*/) override {
    message_.head->method = method;
    message_.head->target = target;
    message_.head->is_http10 = version == 10;
  }
  void on_response_impl(int status, Text phrase, int version, Error& /*error*/) override {
    message_.head->status = static_cast<unsigned>(status);
    message_.head->phrase = phrase;
    message_.head->is_http10 = version == 10;
  }
  void on_field_impl(beast::field /*field*/, Text name, Text value, Error& /*error*/) override {
    message_.add(name, value);
  }
  // Newer versions of Beast report trailers here.
  void on_trailer_field_impl(beast::field field, Text name, Text value, Error& error) {  // NOLINT(*-override)
    on_field_impl(field, name, value, error);
  }
  std::size_t on_body_impl(Text body, Error& /*error*/) override { return (message_.data = body).size(); }
  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, Text body, Error& error) override {
    return on_body_impl(body, error);
  }
  void on_header_impl(Error& /*error*/) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/, Error& /*error*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, Text extensions, Error& /*error*/) override {
    // Beast allows one between quotes, where another parser would end the line.
    if (std::string_view{extensions}.contains('\n')) message_.verdict = Verdict::malformed;
  }
  void on_finish_impl(Error& /*error*/) override {}

  Message& message_;
};

}  // namespace beast_grammar

class Parser::State {
  template <bool IsRequest>
  using Grammar = beast_grammar::Grammar<IsRequest>;

 public:
  Step parse_head(Expect expect, std::string_view input, Head& head, Framing& framing) {
    message_.start(head);
    trailers_.clear();
    is_request_ = expect == Expect::request;
    if (is_request_) {
      Grammar<true>& grammar = request_.emplace(message_);
      return conclude(grammar, grammar.step(input), head, framing);
    }
    Grammar<false>& grammar = reply_.emplace(message_);
    grammar.skip(expect == Expect::reply_to_head);
    const std::size_t skipped = pass_bare_status_line(grammar, input, head);
    Step step = grammar.step(input.substr(skipped));
    step.used += skipped;
    return conclude(grammar, step, head, framing);
  }

  Step parse_chunks(std::string_view input, std::string_view& data) {
    const auto take_step = [&](auto& grammar) {
      message_.data = {};
      const Step step = grammar.step(input);
      data = message_.data;
      done_ = step.verdict == Verdict::fine && grammar.is_done();
      return step;
    };
    return is_request_ ? take_step(*request_) : take_step(*reply_);
  }

  [[nodiscard]] bool has_last_chunk() const { return done_; }
  [[nodiscard]] Fields trailers() const { return trailers_; }

 private:
  /// Some servers leave out the space that should follow a status without a phrase, and Beast insists on it.
  static std::size_t pass_bare_status_line(Grammar<false>& grammar, std::string_view input, Head& head) {
    constexpr std::size_t length = std::string_view{"HTTP/1.1 200"}.size();
    if (input.size() <= length || input[length] != '\r' || !input.substr(length).starts_with("\r\n"))
      return 0;
    const Step step = grammar.step(std::string{input.substr(0, length)} + " \r\n");
    head.phrase = {};
    return step.verdict == Verdict::incomplete ? length + 2 : 0;
  }

  template <bool IsRequest>
  Step conclude(const Grammar<IsRequest>& grammar, Step step, Head& head, Framing& framing) {
    if (step.verdict != Verdict::fine) return step;
    if (step.used > head_limit ||
        message_.connection_options.size() > beast_grammar::most_connection_options) {
      return {.verdict = Verdict::too_large};
    }
    head.has_body = !grammar.is_done();
    if (message_.codings > 0 && (IsRequest || head.has_body)) {
      // Where two parsers could find different ends of the body, a second request could be smuggled in.
      if (!grammar.chunked() || !message_.ends_in_chunked || head.is_http10)
        return {.verdict = Verdict::malformed};
      if (message_.codings > 1) return {.verdict = Verdict::unknown_coding};
    }
    if (const auto length = grammar.content_length()) head.length = *length;
    if (head.is_websocket) {
      head.is_websocket = grammar.upgrade() && !head.is_http10 && !head.has_body &&
                          (IsRequest ? head.method == "GET" : head.status == 101);
      if (head.is_websocket) head.length.reset();
    }
    for (const std::string_view option : message_.connection_options) {
      std::erase_if(head.fields, [option](const Field& field) {
        return field.known != Known::host && same_token(field.name, option);
      });
    }
    done_ = false;
    framing.keep_alive = grammar.keep_alive();
    framing.until_close = grammar.need_eof();
    message_.head = nullptr;
    message_.fields = &trailers_;
    message_.field_count = 0;
    return step;
  }

  beast_grammar::Message message_;
  std::vector<Field> trailers_;
  bool is_request_ = false;
  bool done_ = false;
  std::optional<Grammar<true>> request_;
  std::optional<Grammar<false>> reply_;
};

Parser::Parser() : state_{std::make_unique<State>()} {}

Parser::~Parser() = default;

Parser::Step Parser::parse_head(Expect expect, std::string_view input, Head& head, Framing& framing) {
  return state_->parse_head(expect, input, head, framing);
}

Parser::Step Parser::parse_chunks(std::string_view input, std::string_view& data) {
  return state_->parse_chunks(input, data);
}

bool Parser::has_last_chunk() const { return state_->has_last_chunk(); }

Fields Parser::trailers() const { return state_->trailers(); }

}  // namespace ballast::http::http1

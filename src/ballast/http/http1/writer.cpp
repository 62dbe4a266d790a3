#include "ballast/http/http1/writer.hpp"

#include <array>
#include <charconv>
#include <cstring>

namespace ballast::http::http1 {
namespace {

constexpr std::size_t most_digits = 20;
/// Enough for the framing field, and for the line ends around it.
constexpr std::size_t framing_size = 64;

std::size_t size_of(Fields fields) {
  std::size_t size = 0;
  for (const Field& field : fields) size += field.name.size() + field.value.size() + 4;
  return size;
}

/// Appends to a buffer after one check for room.
class Pen : Pinned {
 public:
  Pen(net::Buffer& buffer, std::size_t most)
      : buffer_{buffer}, start_{buffer.prepare(most).data()}, at_{start_} {}
  ~Pen() { buffer_.commit(static_cast<std::size_t>(at_ - start_)); }

  Pen& text(std::string_view text) {
    if (!text.empty()) std::memcpy(at_, text.data(), text.size());
    at_ += text.size();
    return *this;
  }

  Pen& number(std::uint64_t value, int base = 10) {
    at_ = std::to_chars(at_, at_ + most_digits, value, base).ptr;
    return *this;
  }

  /// Lines that still stand in the head as they came are copied together.
  Pen& fields_of(const Head& head) {
    const auto is_verbatim = [](const Field& field) { return field.value.begin() == field.name.end() + 2; };
    for (auto field = head.fields.begin(); field != head.fields.end(); ++field) {
      if (!head.owns(field->name) || !is_verbatim(*field)) {
        fields({&*field, 1});
        continue;
      }
      const char* const start = field->name.data();
      while (field + 1 != head.fields.end() && field[1].name.begin() == field->value.end() + 2 &&
             is_verbatim(field[1]))
        ++field;
      text({start, field->value.end()}).text("\r\n");
    }
    return *this;
  }

  Pen& fields(Fields fields) {
    for (const Field& field : fields) text(field.name).text(": ").text(field.value).text("\r\n");
    return *this;
  }

 private:
  net::Buffer& buffer_;
  char* start_;
  char* at_;
};

}  // namespace

void Writer::request(const Head& head, Fields extra, std::string_view own_lines) {
  chunked_ = head.has_body && !head.length;
  write_head({head.method, " ", head.target, " HTTP/1.1"}, head, extra, own_lines);
}

void Writer::reply(const Head& head, Fields extra, std::string_view own_lines, bool may_chunk) {
  chunked_ = head.has_body && !head.length && may_chunk;
  std::array<char, 4> status{"000"};
  std::to_chars(status.begin(), status.end(), head.status);
  status.back() = ' ';
  write_head({"HTTP/1.1 ", {status.data(), status.size()}, head.phrase}, head, extra, own_lines);
}

void Writer::write_head(std::initializer_list<std::string_view> start_line, const Head& head, Fields extra,
                        std::string_view own_lines) {
  std::size_t size = size_of(head.fields) + size_of(extra) + own_lines.size() + framing_size;
  for (const std::string_view part : start_line) size += part.size();

  Pen pen{socket_.output(), size};
  for (const std::string_view part : start_line) pen.text(part);
  pen.text("\r\n").fields_of(head).fields(extra).text(own_lines);
  if (chunked_) {
    pen.text("Transfer-Encoding: chunked\r\n");
  } else if (head.length) {
    pen.text("Content-Length: ").number(*head.length).text("\r\n");
  }
  pen.text("\r\n");
}

void Writer::body(std::string_view data) {
  if (data.empty()) return;  // as a chunk it would end the body
  if (chunked_) Pen{socket_.output(), framing_size}.number(data.size(), 16).text("\r\n");
  socket_.write(data);
  if (chunked_) socket_.output().append("\r\n");
}

void Writer::finish(Fields trailers) {
  if (chunked_)
    Pen{socket_.output(), size_of(trailers) + framing_size}.text("0\r\n").fields(trailers).text("\r\n");
}

}  // namespace ballast::http::http1

#include "ballast/http/http2/heads.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "ballast/http/status.hpp"

namespace ballast::http::http2 {
namespace {

constexpr std::string_view cookie = "cookie";

}  // namespace

void HeadReader::begin() {
  head_ = make_head();
  head_->is_http2 = true;
  size_ = count_ = crumbs_ = 0;
  text_.clear();
  // The fields are views of the text, so it must never move, even when all of it is joined into a cookie.
  static_cast<void>(text_.prepare(3 * head_limit));
}

void HeadReader::add(std::string_view name, std::string_view value) {
  size_ += name.size() + value.size() + 4;
  if (size_ > head_limit) return;
  if (name.starts_with(':')) return add_pseudo(name, value);
  if (++count_ > field_limit) return;
  const Known known = recognise(name);
  if (known == Known::content_length) head_->length = whole_number(value);
  head_->accepts_trailers |= known == Known::te;
  if (is_hop_by_hop(known)) return;
  // A Host that differs from the authority is kept, and so refused as a second one.
  if (known == Known::host && same_token(head_->value_of(Known::host), value)) return;
  if (name == cookie) ++crumbs_;
  add_line(name, value, known);
}

void HeadReader::add_pseudo(std::string_view name, std::string_view value) {
  if (name == ":status") {
    head_->status = static_cast<unsigned>(whole_number(value).value_or(0));
  } else if (name == ":method") {
    head_->method = keep(value);
  } else if (name == ":path") {
    head_->target = keep(value);
  } else if (name == ":authority") {
    add_line("host", value, Known::host);
  }
}

/// As a line of HTTP/1, whose writer then copies it with its neighbours.
void HeadReader::add_line(std::string_view name, std::string_view value, Known known) {
  const std::size_t size = name.size() + value.size() + 4;
  char* const line = text_.prepare(size).data();
  text_.commit(size);
  char* const after_colon = std::copy_n(": ", 2, std::ranges::copy(name, line).out);
  std::copy_n("\r\n", 2, std::ranges::copy(value, after_colon).out);
  Field& field = head_->fields.emplace_back();
  field.name = {line, name.size()};
  field.value = {after_colon, value.size()};
  field.known = known;
}

std::string_view HeadReader::keep(std::string_view text) {
  text_.append(text);
  return text_.view().substr(text_.size() - text.size());
}

void HeadReader::join_cookies() {
  const auto is_crumb = [](const Field& field) { return field.name == cookie; };
  const std::string_view name = keep(cookie);
  const std::size_t start = text_.size();
  for (const Field& field : head_->fields) {
    if (!is_crumb(field) || field.value.empty()) continue;
    if (text_.size() > start) keep("; ");
    keep(field.value);
  }
  std::erase_if(head_->fields, is_crumb);
  head_->fields.push_back({.name = name, .value = text_.view().substr(start)});
}

HeadPtr HeadReader::finish() {
  if (size_ > head_limit || count_ > field_limit) {
    head_.reset();
  } else {
    if (crumbs_ > 1) join_cookies();
    head_->own(text_.view());
    if (head_->status != 0) head_->phrase = phrase_of(head_->status);
  }
  text_.clear();
  return std::move(head_);
}

void FieldList::add(Fields fields) {
  for (const Field& field : fields) {
    if (field.known != Known::host) add(field.name, field.value);
  }
}

void FieldList::add_status(unsigned status) {
  add(":status", {status_.data(), std::to_chars(status_.begin(), status_.end(), status).ptr});
}

void FieldList::add_length(std::uint64_t length) {
  add("content-length", {length_.data(), std::to_chars(length_.begin(), length_.end(), length).ptr});
}

}  // namespace ballast::http::http2

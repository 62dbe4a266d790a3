#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include <boost/container/small_vector.hpp>
#include <nghttp2/nghttp2.h>

#include "ballast/http/head.hpp"
#include "ballast/net/buffer.hpp"

// Between a head and HTTP/2's list of fields.

namespace ballast::http::http2 {

/// Makes a head of fields that nghttp2 has found valid. `:authority` becomes Host, and the crumbs of a
/// cookie are joined.
class HeadReader {
 public:
  void begin();
  void add(std::string_view name, std::string_view value);
  /// Null if the head is over the limits.
  [[nodiscard]] HeadPtr finish();

  /// Of all the fields so far, kept or not.
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  void add_pseudo(std::string_view name, std::string_view value);
  void add_line(std::string_view name, std::string_view value, Known known);
  void join_cookies();
  std::string_view keep(std::string_view text);

  HeadPtr head_;
  net::Buffer text_;
  std::size_t size_ = 0;
  std::size_t count_ = 0;
  std::size_t crumbs_ = 0;
};

/// Views of the fields to send, which nghttp2 copies and puts in lower case.
class FieldList : Pinned {
 public:
  void add(std::string_view name, std::string_view value) {
    nghttp2_nv& field = fields_.emplace_back();
    field.name = bytes_of(name);
    field.value = bytes_of(value);
    field.namelen = name.size();
    field.valuelen = value.size();
  }
  /// All but Host, whose place `:authority` takes.
  void add(Fields fields);
  /// Unless it is Host, for which a server could close the connection that others share.
  void add_trailer(std::string_view name, std::string_view value) {
    if (recognise(name) != Known::host) add(name, value);
  }
  void add_status(unsigned status);
  void add_length(std::uint64_t length);

  [[nodiscard]] const nghttp2_nv* data() const { return fields_.data(); }
  [[nodiscard]] std::size_t size() const { return fields_.size(); }

 private:
  static std::uint8_t* bytes_of(std::string_view text) {
    return reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
  }

  boost::container::small_vector<nghttp2_nv, 40> fields_;
  std::array<char, 3> status_;
  std::array<char, 20> length_;
};

}  // namespace ballast::http::http2

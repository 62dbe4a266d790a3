#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ballast::durable {

/// A request or a reply as it is stored.
struct Message {
  using Fields = std::vector<std::pair<std::string, std::string>>;

  /// A reply's phrase, or a request's method, a space and its target.
  std::string line{};
  /// Of a reply. Zero for a result that the library keeps, which is only a body.
  unsigned status = 0;
  Fields fields{};
  std::string body{};
  Fields trailers{};
  /// The body was too large, and is not kept.
  bool body_lost = false;

  [[nodiscard]] std::string encode() const;
  /// Throws `sql::Error` if the bytes are damaged.
  [[nodiscard]] static Message decode(std::string_view bytes);

  bool operator==(const Message&) const = default;
};

}  // namespace ballast::durable

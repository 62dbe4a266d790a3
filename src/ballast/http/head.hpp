#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "ballast/core/pinned.hpp"
#include "ballast/http/field.hpp"
#include "ballast/net/address.hpp"
#include "ballast/net/recycled.hpp"

namespace ballast::http {

/// The most bytes in a head, in a chunk's first line, or in trailers.
inline constexpr std::size_t head_limit = std::size_t{64} * 1024;
inline constexpr std::size_t field_limit = 1000;

struct Origin {
  net::Ip address{};
  bool trusted = false;
};

/// The start of a request or a reply, the same for every version of HTTP. It holds only what travels from
/// end to end: each codec adds its own framing. Its texts are views, until `own` copies them.
class Head : Pinned {
 public:
  static constexpr std::size_t spares = 512;

  // Of a request:
  std::string_view method;
  std::string_view target;
  bool accepts_trailers = false;
  /// Set by whoever knows better than the connection does who is asking.
  std::optional<Origin> origin;
  // Of a reply:
  unsigned status = 0;
  std::string_view phrase;

  /// It came in HTTP/1.0, which knows no chunks and no interim replies.
  bool is_http10 = false;
  bool is_http2 = false;
  /// A request asks to switch to WebSocket, or a 101 agrees. After that, each side's body is all that it
  /// sends until it closes.
  bool is_websocket = false;
  std::vector<Field> fields;
  /// The declared length, which a reply to HEAD has without a body.
  std::optional<std::uint64_t> length;
  bool has_body = false;

  /// The first field of this kind, or null.
  [[nodiscard]] const Field* find(Known known) const {
    for (const Field& field : fields) {
      if (field.known == known) return &field;
    }
    return nullptr;
  }

  /// The value of the first field of this kind; empty if there is none.
  [[nodiscard]] std::string_view value_of(Known known) const {
    const Field* field = find(known);
    return field != nullptr ? field->value : std::string_view{};
  }

  /// The value of the first field with this name; empty if there is none.
  [[nodiscard]] std::string_view value_of(std::string_view name) const;

  void remove(Known known);

  /// A reply that another will follow.
  [[nodiscard]] bool is_interim() const { return status < 200 && !is_websocket; }

  /// The target without its query.
  [[nodiscard]] std::string_view path() const { return target.substr(0, target.find('?')); }

  /// Copies `source`, into which the method, target, phrase and fields all point, and points them at the
  /// copy.
  void own(std::string_view source);

  /// Whether `text` lies in that copy.
  [[nodiscard]] bool owns(std::string_view text) const {
    const std::less<> before;
    return !before(text.data(), text_.data()) && before(text.data(), text_.data() + text_.size());
  }

  void clear();

 private:
  std::vector<char> text_;
};

using HeadPtr = net::Recycled<Head>;

[[nodiscard]] inline HeadPtr make_head() { return net::Recycler<Head>::take(); }

/// 204, 304 and interim replies have no body, whatever their fields say.
[[nodiscard]] constexpr bool status_allows_body(unsigned status) {
  return status >= 200 && status != 204 && status != 304;
}

}  // namespace ballast::http

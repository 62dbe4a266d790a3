#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "ballast/http/head.hpp"

namespace ballast::http::http1 {

/// The most bytes in a head, in a chunk's first line, or in trailers.
inline constexpr std::size_t head_limit = std::size_t{64} * 1024;
inline constexpr std::size_t field_limit = 1000;

/// The grammar of HTTP/1 messages, from Beast, whose headers only this class's source includes.
class Parser : Pinned {
 public:
  enum class Expect : std::uint8_t { request, reply, reply_to_head };
  enum class Verdict : std::uint8_t { fine, incomplete, malformed, too_large, unknown_coding };

  struct Step {
    Verdict verdict = Verdict::fine;
    std::size_t used = 0;
  };

  /// What the last head said about its connection.
  struct Framing {
    bool keep_alive = false;
    bool until_close = false;
  };

  [[nodiscard]] static std::unique_ptr<Parser> make();
  virtual ~Parser() = default;

  /// Starts a message. `head` gets views into `input`, and none of the fields that concern one hop.
  [[nodiscard]] virtual Step parse_head(Expect expect, std::string_view input, Head& head) = 0;

  /// Takes one step in the body. `data` is set if the step was through content.
  [[nodiscard]] virtual Step parse_body(std::string_view input, std::string_view& data) = 0;

  [[nodiscard]] bool is_done() const { return done_; }
  [[nodiscard]] const Framing& framing() const { return framing_; }
  /// Views into the input of the last step.
  [[nodiscard]] Fields trailers() const { return trailers_; }

 protected:
  bool done_ = true;
  Framing framing_;
  std::vector<Field> trailers_;
};

}  // namespace ballast::http::http1

#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "ballast/http/head.hpp"

namespace ballast::http::http1 {

/// The grammar of HTTP/1 messages, from Beast, whose headers only this class's source includes.
class Parser : Pinned {
 public:
  enum class Expect : std::uint8_t { request, reply, reply_to_head, reply_to_upgrade };
  enum class Verdict : std::uint8_t { fine, incomplete, malformed, too_large, unknown_coding };

  struct Step {
    Verdict verdict = Verdict::fine;
    std::size_t used = 0;
  };

  /// What a head says about its connection.
  struct Framing {
    bool keep_alive = false;
    bool until_close = false;
  };

  /// A connection has a parser only while a message is under way, so few are needed and they stay in the
  /// cache.
  static constexpr std::size_t spares = 64;

  Parser();
  ~Parser();

  /// Starts a message. `head` gets views into `input`, and none of the fields that concern one hop.
  [[nodiscard]] Step parse_head(Expect expect, std::string_view input, Head& head, Framing& framing);

  /// Takes one step in a body that comes in chunks. `data` is set if the step was through content.
  [[nodiscard]] Step parse_chunks(std::string_view input, std::string_view& data);

  [[nodiscard]] bool has_last_chunk() const;
  /// Views into the input of the last step.
  [[nodiscard]] Fields trailers() const;

  void clear() {}

 private:
  class State;

  std::unique_ptr<State> state_;
};

}  // namespace ballast::http::http1

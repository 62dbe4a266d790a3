#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "ballast/net/socket.hpp"

namespace ballast::http::http2 {

inline constexpr std::size_t frame_header_size = 9;

/// DATA frames that leave in one system call, with their payloads from where they lie.
class Gathering : Pinned {
 public:
  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] bool is_full() const { return count_ == most_frames; }

  /// `payload` must last until `send`.
  void add(std::string_view header, std::string_view payload) {
    auto& copy = headers_.at(count_);
    std::ranges::copy(header, copy.begin());
    parts_.at(2 * count_) = {copy.data(), copy.size()};
    parts_.at((2 * count_) + 1) = payload;
    ++count_;
  }

  void send(net::Socket& socket) {
    if (!empty()) socket.write_parts(std::span{parts_}.first(2 * std::exchange(count_, 0)));
  }

 private:
  static constexpr std::size_t most_frames = net::Socket::most_parts / 2;

  std::array<std::array<char, frame_header_size>, most_frames> headers_{};
  std::array<std::string_view, 2 * most_frames> parts_;
  std::size_t count_ = 0;
};

}  // namespace ballast::http::http2

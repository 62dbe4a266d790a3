#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "ballast/net/recycled.hpp"

namespace ballast::net {

/// A queue of bytes that holds no memory while it is empty, which keeps idle connections small.
class Buffer {
 public:
  /// What it holds without growing: four of the largest TCP segments. With half of it, a large body costs the
  /// kernel a third more.
  static constexpr std::size_t usual_capacity = std::size_t{255} * 1024;

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  [[nodiscard]] bool empty() const { return begin_ == end_; }
  [[nodiscard]] std::string_view view() const { return {begin_, end_}; }
  [[nodiscard]] std::span<char> bytes() { return {begin_, end_}; }

  /// Room for at least `count` more bytes, to be filled and then committed. It may move the contents.
  [[nodiscard]] std::span<char> prepare(std::size_t count) {
    if (static_cast<std::size_t>(limit_ - end_) < count) make_room(count);
    return {end_, limit_};
  }
  void commit(std::size_t count) { end_ += count; }

  void append(std::string_view bytes) {
    std::ranges::copy(bytes, prepare(bytes.size()).data());
    commit(bytes.size());
  }

  void consume(std::size_t count) {
    begin_ += count;
    if (empty()) clear();
  }

  void clear() {
    block_.reset();
    begin_ = end_ = limit_ = nullptr;
  }

 private:
  struct Block {
    static constexpr std::size_t spares = 160;  // enough for a full batch each way

    void clear() {
      if (capacity > usual_capacity) *this = {};
    }

    std::unique_ptr<char[]> bytes;  // NOLINT(*-c-arrays): left uninitialised, so untouched pages cost nothing
    std::size_t capacity = 0;
  };

  void make_room(std::size_t count);

  Recycled<Block> block_;
  char* begin_ = nullptr;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace ballast::net

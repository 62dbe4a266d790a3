#include "ballast/net/buffer.hpp"

#include <cstring>
#include <utility>

namespace ballast::net {

void Buffer::make_room(std::size_t count) {
  if (!block_) block_ = Recycler<Block>::take();
  const std::string_view contents = view();
  Block outgrown;
  if (const std::size_t needed = contents.size() + count; needed > block_->capacity) {
    const std::size_t capacity = std::max({needed, usual_capacity, 2 * block_->capacity});
    auto bytes = std::make_unique_for_overwrite<char[]>(capacity);  // NOLINT(*-c-arrays)
    outgrown = std::exchange(*block_, {.bytes = std::move(bytes), .capacity = capacity});
  }
  begin_ = block_->bytes.get();
  if (!contents.empty()) std::memmove(begin_, contents.data(), contents.size());
  end_ = begin_ + contents.size();
  limit_ = begin_ + block_->capacity;
}

}  // namespace ballast::net

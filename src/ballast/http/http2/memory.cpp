#include "ballast/http/http2/memory.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <new>

#include "ballast/net/recycled.hpp"

namespace ballast::http::http2 {
namespace {

/// Stands before each allocation.
struct alignas(std::max_align_t) Label {
  std::size_t size;
};

template <std::size_t Size>
struct Block {
#ifdef __SANITIZE_ADDRESS__
  static constexpr std::size_t spares = 0;  // or a use after free would go unseen
#else
  static constexpr std::size_t spares = 1024;
#endif

  static void clear() {}

  Label label;
  std::array<std::byte, Size> bytes;
};

constexpr std::size_t smallest_block = 96;
constexpr std::size_t largest_block = 768;

template <std::size_t Size = smallest_block>
Label* take_block(std::size_t size) {
  if constexpr (Size > largest_block) {
    return static_cast<Label*>(::operator new(sizeof(Label) + size));
  } else {
    return size <= Size ? &net::Recycler<Block<Size>>::take().release()->label : take_block<2 * Size>(size);
  }
}

template <std::size_t Size = smallest_block>
void return_block(Label* label) {
  if constexpr (Size > largest_block) {
    ::operator delete(label);
  } else if (label->size <= Size) {
    net::Recycler<Block<Size>>{}(reinterpret_cast<Block<Size>*>(label));
  } else {
    return_block<2 * Size>(label);
  }
}

Label* label_of(void* memory) { return static_cast<Label*>(memory) - 1; }

void* reallocate(void* memory, std::size_t size, void* /*user*/) {
  void* moved = allocate(size);
  if (memory != nullptr) std::memcpy(moved, memory, std::min(size, label_of(memory)->size));
  deallocate(memory);
  return moved;
}

}  // namespace

[[gnu::noinline]] void* allocate(std::size_t size) {
  Label* label = take_block(size);
  label->size = size;
  return label + 1;
}

[[gnu::noinline]] void deallocate(void* memory) {
  if (memory != nullptr) return_block(label_of(memory));
}

nghttp2_mem recycling_allocator() {
  return {.mem_user_data = nullptr,
          .malloc = [](std::size_t size, void* /*user*/) { return allocate(size); },
          .free = [](void* memory, void* /*user*/) { deallocate(memory); },
          .calloc = [](std::size_t count, std::size_t size,
                       void* /*user*/) { return std::memset(allocate(count * size), 0, count * size); },
          .realloc = reallocate};
}

}  // namespace ballast::http::http2

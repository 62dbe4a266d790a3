#pragma once

#include <cstddef>
#include <cstdint>

namespace ballast::net {

/// Asks for the memory around `inside` all at once. Between two turns of a loop the kernel's work pushes a
/// connection's objects out of the cache, and missing their lines one by one costs more than handling them.
template <std::ptrdiff_t Before, std::ptrdiff_t After>
void prefetch_around(const void* inside) {
  constexpr std::ptrdiff_t line = 64;
  const auto address = reinterpret_cast<std::intptr_t>(inside);
#pragma GCC unroll 32
  for (std::ptrdiff_t offset = -Before; offset < After; offset += line)
    __builtin_prefetch(reinterpret_cast<const void*>(address + offset));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace ballast::net

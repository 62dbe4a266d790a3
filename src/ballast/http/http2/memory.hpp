#pragma once

#include <cstddef>

#include <nghttp2/nghttp2.h>

// Each request makes a dozen small allocations, and hundreds of requests are freed together, which is more
// than the allocator's own cache holds. These are recycled instead.

namespace ballast::http::http2 {

[[nodiscard]] void* allocate(std::size_t size);
/// `memory` may be null.
void deallocate(void* memory);

/// The same, for nghttp2.
[[nodiscard]] nghttp2_mem recycling_allocator();

}  // namespace ballast::http::http2

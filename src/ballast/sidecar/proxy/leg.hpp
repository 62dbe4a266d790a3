#pragma once

#include <cstdint>

#include "ballast/http/stream.hpp"
#include "ballast/sidecar/hops/tickets.hpp"
#include "ballast/sidecar/proxy/upload.hpp"

namespace ballast::sidecar {

/// The endpoint's side of one attempt.
struct Leg {
  explicit operator bool() const { return stream != nullptr; }

  http::ClientStreamPtr stream{};
  /// The final head, once it has come.
  http::HeadPtr reply{};
  Tickets::Stub stub{};
  Upload::Cursor upload{};
  std::uint32_t attempt = 0;
  std::uint32_t place_in_trail = 0;
  bool begun = false;
};

}  // namespace ballast::sidecar

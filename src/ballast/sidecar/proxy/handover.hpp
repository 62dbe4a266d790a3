#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "ballast/sidecar/dependency.hpp"
#include "ballast/sidecar/proxy/classify.hpp"

namespace ballast::sidecar {

/// What the calls that failed a request leave to the one that falls back on another dependency. By default
/// there were none.
struct Handover {
  /// The strictest that their routes gave it: a write stays one, even where the next route does not know.
  Safety safety = Safety::read_only;
  bool is_read = true;
  /// What is left of the chain's allowance, if they have touched it.
  std::optional<std::uint8_t> retries{};

  [[nodiscard]] Safety safety_of(const http::Head& request, const Route& route) const {
    return std::min(safety, sidecar::safety_of(request, route.config));
  }
  [[nodiscard]] bool stays_a_read(const http::Head& request, const Route& route) const {
    return is_read && sidecar::is_read(request, route.config);
  }
};

}  // namespace ballast::sidecar

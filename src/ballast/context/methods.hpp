#pragma once

#include <string_view>

#include "ballast/core/outcome.hpp"

namespace ballast::context {

/// What RFC 9110 promises of a method.
[[nodiscard]] constexpr Safety safety_of(std::string_view method) {
  if (method == "GET" || method == "HEAD" || method == "OPTIONS" || method == "TRACE")
    return Safety::read_only;
  return method == "PUT" || method == "DELETE" ? Safety::idempotent : Safety::write;
}

}  // namespace ballast::context

#pragma once

#include <optional>
#include <string>

#include "ballast/http/service.hpp"

namespace ballast::http {

inline constexpr Rejection head_too_large{
    .status = 431, .why = "The head of the request is over 64 KiB, or has over 1000 fields."};

/// Applies the rules that lie beyond the grammar, and turns a target such as `http://host/path` into a path
/// and a Host field. `spare` holds the target if it had to be rewritten.
[[nodiscard]] std::optional<Rejection> vet(Head& request, std::string& spare);

}  // namespace ballast::http

#pragma once

#include <optional>
#include <string>

#include "ballast/http/http1/parser.hpp"
#include "ballast/http/service.hpp"

namespace ballast::http::http1 {

/// The answer to a head that could not be parsed.
[[nodiscard]] Rejection rejection_for(Parser::Verdict verdict);

/// Applies the rules that lie beyond the grammar, and turns a target such as `http://host/path` into a path
/// and a Host field. `spare` holds the target if it had to be rewritten.
[[nodiscard]] std::optional<Rejection> vet(Head& request, std::string& spare);

}  // namespace ballast::http::http1

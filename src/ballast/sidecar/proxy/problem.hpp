#pragma once

#include <string_view>

#include "ballast/core/outcome.hpp"
#include "ballast/http/service.hpp"

namespace ballast::sidecar {

/// A failure that Ballast reports itself. Its texts are our own, and need no escaping.
struct Problem {
  unsigned status = 0;
  std::string_view reason{};
  /// The error type of RFC 9209.
  std::string_view proxy_error{};
  std::string_view detail{};
};

[[nodiscard]] Problem problem_for(Reason reason);
[[nodiscard]] Problem problem_for(const http::Rejection& rejection);

/// Answers with an `application/problem+json` body and the fields that name the cause.
void report(http::ServerStream& caller, const Problem& problem, Executed executed, Duration retry_after = {});

}  // namespace ballast::sidecar

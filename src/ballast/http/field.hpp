#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "ballast/core/text.hpp"

namespace ballast::http {

/// The fields that some code looks for. A name is recognised once, when it is parsed.
enum class Known : std::uint8_t {
  other,
  // These describe one connection or its framing. A codec takes them out of what it reads.
  connection,
  proxy_connection,
  keep_alive,
  te,
  transfer_encoding,
  upgrade,
  content_length,
  // These travel from end to end.
  host,
  expect,
  content_type,
  retry_after,
  idempotency_key,
  ballast_executed,
  ballast_reason,
  ballast_degraded,
  // These are written anew by each hop.
  ballast_timeout,
  grpc_timeout,
  ballast_retries,
  ballast_priority,
  ballast_tie,
  ballast_step,
  ballast_fence,
  baggage,
};

[[nodiscard]] constexpr bool is_hop_by_hop(Known known) {
  return known != Known::other && known < Known::host;
}

[[nodiscard]] Known recognise(std::string_view name);

struct Field {
  std::string_view name{};
  std::string_view value{};
  Known known = Known::other;
};

using Fields = std::span<const Field>;

/// Whether two texts are equal but for the case of ASCII letters.
[[nodiscard]] bool same_token(std::string_view one, std::string_view other);

}  // namespace ballast::http

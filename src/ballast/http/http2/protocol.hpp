#pragma once

#include <string_view>

// How a connection shows that it speaks HTTP/2.

namespace ballast::http::http2 {

inline constexpr std::string_view alpn_name = "h2";

/// As much of a client's first bytes as it takes for HTTP/1 to give up on them.
inline constexpr std::string_view start_of_preface = "PRI * HTTP/2.0";

}  // namespace ballast::http::http2

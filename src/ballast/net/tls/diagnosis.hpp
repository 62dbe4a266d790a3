#pragma once

#include <string_view>

#include "ballast/net/failure.hpp"
#include "ballast/net/tls/openssl.hpp"

namespace ballast::net {

/// Why a session has just failed, in words that say what to mend. It empties this thread's queue of errors.
[[nodiscard]] Failure diagnose(const SSL& session, std::string_view server_name);

/// Whether an error of OpenSSL is an alert by which the peer refuses our certificate, or the lack of one.
[[nodiscard]] bool is_refusal_of_certificate(unsigned long error);

}  // namespace ballast::net

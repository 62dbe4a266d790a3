#pragma once

#include <string>

#include "ballast/config/model.hpp"

namespace ballast::sidecar {

/// Serves `file`, and follows changes at `path`, from which it was read. Returns after SIGTERM or SIGINT, or
/// when a new process has taken over, once the calls in flight have finished. Throws `std::runtime_error`,
/// with a message for the operator, if it cannot start. The result is the exit status, which is a failure
/// only if supervision has failed.
[[nodiscard]] int run(const std::string& path, config::File file);

}  // namespace ballast::sidecar

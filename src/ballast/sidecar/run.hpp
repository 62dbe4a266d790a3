#pragma once

#include "ballast/config/model.hpp"

namespace ballast::sidecar {

/// Serves until SIGTERM or SIGINT, and then lets the calls in flight finish. Throws `std::runtime_error`,
/// with a message for the operator, if it cannot start.
void run(const config::File& file);

}  // namespace ballast::sidecar

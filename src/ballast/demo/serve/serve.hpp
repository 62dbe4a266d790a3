#pragma once

#include "ballast/demo/demo.hpp"

namespace ballast::demo {

/// Runs the order service of `examples/orders` until SIGINT, SIGTERM or SIGHUP. Throws if it cannot start, or
/// if a sidecar ends.
void serve(const Options& options);

}  // namespace ballast::demo

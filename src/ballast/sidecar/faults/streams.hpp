#pragma once

#include <functional>
#include <memory>

#include "ballast/http/stream.hpp"
#include "ballast/net/loop.hpp"
#include "ballast/sidecar/faults/hazards.hpp"

// Streams that go wrong. They tell only what a real one would, in any protocol, so no policy knows of them.

namespace ballast::sidecar::faults {

/// A stream that suffers `injected`, or the real one if that is null. `open_real` is called only if the
/// endpoint has a part to play.
[[nodiscard]] http::ClientStreamPtr open(net::Loop& loop, net::Watcher& watcher,
                                         std::shared_ptr<Injected> injected,
                                         const std::function<http::ClientStreamPtr()>& open_real);

}  // namespace ballast::sidecar::faults

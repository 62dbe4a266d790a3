#pragma once

#include <functional>

#include "ballast/demo/figures.hpp"
#include "ballast/demo/scene.hpp"

namespace ballast::demo {

/// Is given the share of the scene that has passed, and the figures so far.
using OnProgress = std::function<void(double, const Comparison&)>;

/// Calls two copies of the scene's service at the same moments, one directly and one through a sidecar,
/// until every call has ended. Throws if the sidecar does not last.
[[nodiscard]] Comparison play(const Scene& scene, Duration length, const OnProgress& on_progress);

}  // namespace ballast::demo

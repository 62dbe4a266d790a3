#pragma once

#include <expected>
#include <functional>
#include <string>
#include <vector>

#include "ballast/tools/drill/result.hpp"

namespace ballast::drill {

namespace rules = tools::drill;

/// Is told of each phase as it begins. It must not throw.
using OnPhase = std::function<void(const rules::Phase&)>;

/// Runs a drill against live sidecars, with their admin `token` unless that is empty. SIGINT, SIGTERM and
/// SIGHUP cut it short.
///
/// Before it begins, it has each sidecar vet its faults: what they would refuse is a problem of the file. It
/// throws if one cannot be asked.
[[nodiscard]] std::expected<rules::Result, std::vector<config::Problem>> run(const rules::Plan& plan,
                                                                             const std::string& token,
                                                                             const OnPhase& on_phase);

}  // namespace ballast::drill

#pragma once

#include "ballast/sidecar/access_log.hpp"
#include "ballast/sidecar/admin/switchboard.hpp"
#include "ballast/sidecar/health/health_checks.hpp"
#include "ballast/sidecar/once/durables.hpp"
#include "ballast/sidecar/setup/generation.hpp"
#include "ballast/sidecar/setup/reloading.hpp"

namespace ballast::sidecar::admin {

/// What the operator can reach of a running sidecar. It is used on the main thread.
struct Overview {
  [[nodiscard]] const config::File& file() const { return generation->file(); }

  std::shared_ptr<const Generation> generation{};
  Switchboard& switchboard;
  const HealthChecks& health_checks;
  /// Null if there is none.
  const AccessLog* access_log = nullptr;
  /// Null if the file names no store.
  Durables* durables = nullptr;
  unsigned threads = 0;
  Instant started{};
  ReloadCounts reloads{};
  bool stopping = false;
};

}  // namespace ballast::sidecar::admin

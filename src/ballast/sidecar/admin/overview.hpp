#pragma once

#include "ballast/sidecar/access_log.hpp"
#include "ballast/sidecar/admin/switchboard.hpp"
#include "ballast/sidecar/dependency.hpp"
#include "ballast/sidecar/once/durables.hpp"

namespace ballast::sidecar::admin {

/// What the operator can reach of a running sidecar. It is used on the main thread.
struct Overview {
  const config::File& file;
  Dependencies& dependencies;
  Switchboard& switchboard;
  /// Null if there is none.
  const AccessLog* access_log = nullptr;
  /// Null if the file names no store.
  Durables* durables = nullptr;
  unsigned threads = 0;
  Instant started{};
  bool stopping = false;
};

}  // namespace ballast::sidecar::admin

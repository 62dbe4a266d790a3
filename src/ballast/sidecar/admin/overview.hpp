#pragma once

#include "ballast/sidecar/access_log.hpp"
#include "ballast/sidecar/admin/switchboard.hpp"
#include "ballast/sidecar/decisions.hpp"
#include "ballast/sidecar/faults/injector.hpp"
#include "ballast/sidecar/health/health_checks.hpp"
#include "ballast/sidecar/once/durables.hpp"
#include "ballast/sidecar/setup/generation.hpp"
#include "ballast/sidecar/setup/reloading.hpp"
#include "ballast/sidecar/supervise/supervision.hpp"

namespace ballast::sidecar {
class Membership;
}  // namespace ballast::sidecar

namespace ballast::sidecar::admin {

/// What the operator can reach of a running sidecar. It is used on the main thread.
struct Overview {
  [[nodiscard]] const config::File& file() const { return generation->file(); }
  /// Whether the service should be sent requests. No dependency and no store has a say.
  [[nodiscard]] bool is_ready() const {
    return !stopping && (supervision == nullptr || supervision->is_ready());
  }
  [[nodiscard]] std::vector<ChildView> children() const {
    return supervision != nullptr ? supervision->view() : std::vector<ChildView>{};
  }

  std::shared_ptr<const Generation> generation{};
  Switchboard& switchboard;
  const HealthChecks& health_checks;
  Decisions& decisions;
  /// Null if there is none.
  const AccessLog* access_log = nullptr;
  /// Null if the file names no store.
  Durables* durables = nullptr;
  /// Null if the file has no `supervise`.
  const Supervision* supervision = nullptr;
  /// Null if the file has no `members`.
  const Membership* membership = nullptr;
  faults::Injector* injector = nullptr;
  unsigned threads = 0;
  Instant started{};
  ReloadCounts reloads{};
  bool stopping = false;
};

}  // namespace ballast::sidecar::admin

#pragma once

#include "ballast/sidecar/hops/inheritance.hpp"
#include "ballast/sidecar/proxy/gate.hpp"
#include "ballast/sidecar/proxy/journal.hpp"
#include "ballast/sidecar/proxy/upload.hpp"

namespace ballast::sidecar {

/// What stays the same of a request, however often and wherever it is forwarded.
struct Request {
  http::ServerStream& caller;
  /// The dependency that it came to, whose `trust` decides who it is from.
  const Dependency& door;
  Inheritance inherited;
  Upload upload;
  /// Null unless the request is guarded.
  Gate* gate = nullptr;
  bool is_grpc = false;
  /// Kept only for a journal.
  std::vector<AttemptNote> trail{};

  [[nodiscard]] const http::Head& head() const { return caller.request(); }
};

}  // namespace ballast::sidecar

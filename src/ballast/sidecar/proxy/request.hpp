#pragma once

#include "ballast/sidecar/hops/inheritance.hpp"
#include "ballast/sidecar/proxy/gate.hpp"
#include "ballast/sidecar/proxy/upload.hpp"

namespace ballast::sidecar {

/// What stays the same of a request, however often and wherever it is forwarded.
struct Request {
  http::ServerStream& caller;
  Inheritance inherited;
  Upload upload;
  /// Null unless the request is guarded.
  Gate* gate = nullptr;

  [[nodiscard]] const http::Head& head() const { return caller.request(); }
};

}  // namespace ballast::sidecar

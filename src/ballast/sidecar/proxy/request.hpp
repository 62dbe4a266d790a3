#pragma once

#include "ballast/sidecar/hops/inheritance.hpp"
#include "ballast/sidecar/proxy/upload.hpp"

namespace ballast::sidecar {

/// What stays the same of a request, however often and wherever it is forwarded.
struct Request {
  http::ServerStream& caller;
  const Inheritance inherited;
  Upload upload;

  [[nodiscard]] const http::Head& head() const { return caller.request(); }
};

}  // namespace ballast::sidecar

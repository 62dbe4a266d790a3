#pragma once

#include "ballast/sidecar/proxy/handover.hpp"
#include "ballast/sidecar/proxy/proxy.hpp"

namespace ballast::sidecar {

/// A dependency that a request goes to.
struct Callee {
  Proxy* proxy = nullptr;
  Route* route = nullptr;
  Handover handover{};
};

}  // namespace ballast::sidecar

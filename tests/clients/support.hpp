#pragma once

#include <string>
#include <vector>

#include "../library/support.hpp"
#include "servers/port.hpp"

namespace ballast {

using sample::Port;
using testing::HasSubstr;

/// Retries come at once, and nothing times out on a slow machine.
inline PolicySettings patient(std::vector<std::string> endpoints) {
  return {.name = "inventory",
          .endpoints = std::move(endpoints),
          .timeout = 60s,
          .connect_timeout = 20s,
          .retry = {.backoff = 1ms}};
}

inline PolicySettings hedged(std::vector<std::string> endpoints) {
  PolicySettings settings = patient(std::move(endpoints));
  settings.hedge = {.after = 5ms};
  return settings;
}

}  // namespace ballast

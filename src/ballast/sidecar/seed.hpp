#pragma once

#include <cstdint>
#include <random>

namespace ballast::sidecar {

[[nodiscard]] inline std::uint64_t fresh_seed() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>{}(device);
}

}  // namespace ballast::sidecar

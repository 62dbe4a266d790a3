#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "ballast/demo/loopback.hpp"
#include "ballast/demo/scene.hpp"
#include "ballast/demo/sidecar_process.hpp"
#include "ballast/demo/temporary_folder.hpp"

namespace ballast::demo {

/// A sidecar in front of a scene's one dependency.
///
/// Nothing is left behind however this process ends: its file has no name in any folder, and its store loses
/// its name once it is open.
class SceneSidecar : Pinned {
 public:
  SceneSidecar(std::span<const std::uint16_t> endpoints, const Scene& scene);

  [[nodiscard]] std::uint16_t port() const { return port_.number(); }

  void wait_until_listening();
  void check_alive() { process_->check_alive(); }

 private:
  ReservedPort port_;
  std::optional<TemporaryFolder> store_folder_;
  std::optional<SidecarProcess> process_;
};

}  // namespace ballast::demo

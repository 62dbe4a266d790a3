#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <sys/types.h>

#include "ballast/core/pinned.hpp"
#include "ballast/demo/loopback.hpp"
#include "ballast/demo/scene.hpp"
#include "ballast/demo/temporary_folder.hpp"

namespace ballast::demo {

/// This executable again, as `ballast run`, in front of one dependency.
///
/// Nothing is left behind however this process ends: the child's file and log have no name in any folder,
/// its store loses its name once it is open, and the kernel kills the child when the thread that started it
/// is gone.
class SidecarProcess : Pinned {
 public:
  SidecarProcess(std::span<const std::uint16_t> endpoints, const Scene& scene);
  ~SidecarProcess();

  [[nodiscard]] std::uint16_t port() const { return port_.number(); }

  void wait_until_listening();

  /// Throws, with the child's log, if it has ended.
  void check_alive();

 private:
  [[noreturn]] void fail(std::string_view what) const;

  ReservedPort port_;
  std::optional<TemporaryFolder> store_folder_;
  net::Descriptor log_;
  pid_t child_ = 0;
};

}  // namespace ballast::demo

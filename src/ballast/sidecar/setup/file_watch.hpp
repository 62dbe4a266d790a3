#pragma once

#include <string>
#include <vector>

#include "ballast/net/timer.hpp"

namespace ballast::sidecar {

/// Wakes a watcher once any of some files has changed and then stood still, so that half a file is not taken
/// for a whole one. It asks by path, and so follows a link that is swapped, on any kind of file system.
class FileWatch final : net::Watcher, Pinned {
 public:
  FileWatch(net::Loop& loop, net::Watcher& on_change);

  /// Call it before the files are read. Their state now counts as seen.
  void watch(std::vector<std::string> paths);
  /// The same for further files.
  void add(const std::vector<std::string>& paths);

 private:
  void wake() override;

  net::Loop& loop_;
  net::Watcher& on_change_;
  std::vector<std::string> paths_;
  std::string seen_;
  std::string latest_;
  net::Timer timer_;
};

}  // namespace ballast::sidecar

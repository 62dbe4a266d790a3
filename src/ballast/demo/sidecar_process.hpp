#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <sys/types.h>

#include "ballast/core/pinned.hpp"
#include "ballast/net/descriptor.hpp"

namespace ballast::demo {

/// This executable again, as `ballast run`. Its log has no name in any folder, and the kernel kills it when
/// the thread that started it is gone.
class SidecarProcess : Pinned {
 public:
  static constexpr const char* standard_input = "/proc/self/fd/0";

  /// Runs the file at `path`, with `input` as its standard input.
  explicit SidecarProcess(const std::string& path, std::string_view input = "");
  ~SidecarProcess();

  void wait_until_listening(std::uint16_t port);

  /// Throws, with the child's log, if it has ended.
  void check_alive();

 private:
  [[noreturn]] void fail(std::string_view what) const;

  net::Descriptor log_;
  pid_t child_ = 0;
};

}  // namespace ballast::demo

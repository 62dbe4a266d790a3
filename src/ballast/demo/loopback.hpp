#pragma once

#include <cstdint>
#include <string>

#include "ballast/net/descriptor.hpp"

namespace ballast::demo {

inline constexpr const char* loopback = "127.0.0.1";

[[nodiscard]] std::string loopback_address(std::uint16_t port);

[[nodiscard]] bool has_listener(std::uint16_t port);

/// A port that is bound but not listened on. It refuses connections, and the system hands it to nobody else,
/// though a server that is told its number may listen on it.
class ReservedPort {
 public:
  /// 0 is any free port. Throws `std::system_error`.
  explicit ReservedPort(std::uint16_t wanted = 0);

  [[nodiscard]] std::uint16_t number() const;

 private:
  net::Descriptor socket_;
};

}  // namespace ballast::demo

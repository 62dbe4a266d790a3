#pragma once

#include <cstdint>
#include <string>

#include "ballast/net/descriptor.hpp"

namespace ballast::demo {

inline constexpr const char* loopback = "127.0.0.1";

[[nodiscard]] std::string loopback_address(std::uint16_t port);

/// A free port that is bound but not listened on. It refuses connections, and the system hands it to nobody
/// else, though a server that is told its number may listen on it.
class ReservedPort {
 public:
  ReservedPort();

  [[nodiscard]] std::uint16_t number() const;
  [[nodiscard]] bool has_listener() const;

 private:
  net::Descriptor socket_;
};

}  // namespace ballast::demo

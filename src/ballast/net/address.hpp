#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <netdb.h>
#include <netinet/in.h>

#include "ballast/net/descriptor.hpp"

namespace ballast::net {

/// An IPv6 address, or an IPv4 address in its mapped form.
using Ip = std::array<std::uint8_t, 16>;

/// Each end of a Unix socket counts as 127.0.0.1. All zeros if the socket is no longer connected.
[[nodiscard]] Ip peer_of(const Descriptor& socket);
[[nodiscard]] Ip local_ip_of(const Descriptor& socket);
[[nodiscard]] bool is_loopback(const Ip& ip);
[[nodiscard]] std::string to_string(const Ip& ip);

/// An IPv4 or IPv6 address with its port, or the path of a Unix socket.
class Address {
 public:
  explicit Address(const addrinfo& info);

  /// The address that a socket is bound to.
  [[nodiscard]] static Address of(const Descriptor& socket);
  /// None if the path is too long.
  [[nodiscard]] static std::optional<Address> of_path(const std::string& path);

  [[nodiscard]] const sockaddr* native() const { return reinterpret_cast<const sockaddr*>(&storage_); }
  [[nodiscard]] socklen_t size() const { return size_; }
  [[nodiscard]] std::uint16_t port() const;

  /// A non-blocking stream socket of its family that sends small writes without delay. Empty if none can be
  /// had, with the cause in `errno`.
  [[nodiscard]] Descriptor open_socket() const;

  bool operator==(const Address& other) const;

 private:
  Address() = default;

  sockaddr_storage storage_{};
  socklen_t size_ = sizeof storage_;
};

/// Their IP addresses as text, sorted.
[[nodiscard]] std::vector<std::string> spelled_out(const std::vector<Address>& addresses);

/// What `getaddrinfo` is asked for.
[[nodiscard]] addrinfo stream_hints(int flags = 0);

/// The distinct addresses in a result of `getaddrinfo`, which this frees.
[[nodiscard]] std::vector<Address> take_addresses(addrinfo* list);

/// Blocks, unless `flags` holds AI_NUMERICHOST. Empty if the host is not known.
[[nodiscard]] std::vector<Address> resolve(const std::string& host, std::uint16_t port, int flags = 0);

}  // namespace ballast::net

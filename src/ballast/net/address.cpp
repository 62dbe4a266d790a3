#include "ballast/net/address.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace ballast::net {

namespace {

constexpr std::size_t ipv4_offset = 12;
constexpr Ip mapped_ipv4{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
constexpr Ip ipv4_loopback{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 127, 0, 0, 1};
constexpr Ip ipv6_loopback{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};

bool is_ipv4(const Ip& ip) { return std::memcmp(ip.data(), mapped_ipv4.data(), ipv4_offset) == 0; }

/// `ask` is `getpeername` or `getsockname`.
Ip ip_from(auto ask, const Descriptor& socket) {
  sockaddr_in6 end{};
  socklen_t size = sizeof end;
  ask(socket.number(), reinterpret_cast<sockaddr*>(&end), &size);
  if (end.sin6_family == AF_UNIX) return ipv4_loopback;
  if (end.sin6_family != AF_INET) return std::bit_cast<Ip>(end.sin6_addr);
  sockaddr_in old_style{};
  std::memcpy(&old_style, &end, sizeof old_style);
  Ip ip = mapped_ipv4;
  std::memcpy(&ip[ipv4_offset], &old_style.sin_addr, sizeof old_style.sin_addr);
  return ip;
}

}  // namespace

Ip peer_of(const Descriptor& socket) { return ip_from(::getpeername, socket); }

Ip local_ip_of(const Descriptor& socket) { return ip_from(::getsockname, socket); }

bool is_loopback(const Ip& ip) {
  return is_ipv4(ip) ? ip[ipv4_offset] == IN_LOOPBACKNET : ip == ipv6_loopback;
}

std::string to_string(const Ip& ip) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return ::inet_ntop(is_ipv4(ip) ? AF_INET : AF_INET6, &ip[is_ipv4(ip) ? ipv4_offset : 0], text.data(),
                     text.size());
}

Address::Address(const addrinfo& info) : size_{std::min<socklen_t>(info.ai_addrlen, sizeof storage_)} {
  std::memcpy(&storage_, info.ai_addr, size_);
}

Address Address::of(const Descriptor& socket) {
  Address address;
  ::getsockname(socket.number(), reinterpret_cast<sockaddr*>(&address.storage_), &address.size_);
  return address;
}

std::optional<Address> Address::of_path(const std::string& path) {
  sockaddr_un local{.sun_family = AF_UNIX, .sun_path = {}};
  if (path.size() >= sizeof local.sun_path) return std::nullopt;
  path.copy(std::data(local.sun_path), path.size());
  Address address;
  address.size_ = sizeof local;
  std::memcpy(&address.storage_, &local, sizeof local);
  return address;
}

std::uint16_t Address::port() const {
  sockaddr_in start{};  // both families of IP keep the port in the same place
  std::memcpy(&start, &storage_, sizeof start);
  return storage_.ss_family == AF_UNIX ? 0 : ntohs(start.sin_port);
}

Descriptor Address::open_socket() const {
  Descriptor socket{::socket(storage_.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
  const int on = 1;
  if (socket && storage_.ss_family != AF_UNIX)
    ::setsockopt(socket.number(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return socket;
}

bool Address::operator==(const Address& other) const {
  return size_ == other.size_ && std::memcmp(native(), other.native(), size_) == 0;
}

std::vector<std::string> spelled_out(const std::vector<Address>& addresses) {
  std::vector<std::string> texts;
  for (const Address& address : addresses) {
    std::array<char, NI_MAXHOST> text{};
    if (::getnameinfo(address.native(), address.size(), text.data(), text.size(), nullptr, 0,
                      NI_NUMERICHOST) == 0)
      texts.emplace_back(text.data());
  }
  std::ranges::sort(texts);
  return texts;
}

addrinfo stream_hints(int flags) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  hints.ai_flags = flags | AI_NUMERICSERV;
  return hints;
}

std::vector<Address> take_addresses(addrinfo* list) {
  std::vector<Address> addresses;
  for (const addrinfo* info = list; info != nullptr; info = info->ai_next) {
    const Address address{*info};
    if (std::ranges::find(addresses, address) == addresses.end()) addresses.push_back(address);
  }
  if (list != nullptr) ::freeaddrinfo(list);
  return addresses;
}

std::vector<Address> resolve(const std::string& host, std::uint16_t port, int flags) {
  const addrinfo hints = stream_hints(flags);
  addrinfo* list = nullptr;
  if (::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &list) != 0) return {};
  return take_addresses(list);
}

}  // namespace ballast::net

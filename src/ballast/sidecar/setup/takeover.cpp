#include "ballast/sidecar/setup/takeover.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <set>

#include <sys/un.h>

#include "ballast/durable/digest.hpp"
#include "ballast/sidecar/log.hpp"

namespace ballast::sidecar {
namespace {

/// No address is spelt like it.
constexpr std::string_view serving = "serving";
constexpr std::size_t most_sockets = 64;
constexpr timeval patience{.tv_sec = 5, .tv_usec = 0};

/// `use` is `bind` or `connect`. Empty if that fails.
net::Descriptor meet(auto use, std::string_view name, int flags) {
  net::Descriptor line{::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0)};
  for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO})
    ::setsockopt(line.number(), SOL_SOCKET, option, &patience, sizeof patience);
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 +
                                           name.copy(&address.sun_path[1], sizeof address.sun_path - 1));
  return use(line.number(), reinterpret_cast<const sockaddr*>(&address), size) == 0 ? std::move(line)
                                                                                    : net::Descriptor{};
}

bool is_same_user(const net::Descriptor& line) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return ::getsockopt(line.number(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == ::geteuid();
}

std::set<std::string> meeting_places(const std::string& lineage) {
  std::set<std::string> names;
  std::ifstream table{"/proc/net/unix"};
  for (std::string word; table >> word;) {
    if (word.starts_with("@" + lineage)) names.insert(word.substr(1));
  }
  return names;
}

/// A message of one byte, and the sockets that go with it.
struct Parcel : Pinned {
  Parcel() {
    message.msg_iov = &content;
    message.msg_iovlen = 1;
    message.msg_control = control.data();
    message.msg_controllen = control.size();
  }

  char byte = 0;
  iovec content{.iov_base = &byte, .iov_len = 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(most_sockets * sizeof(int))> control{};
  msghdr message{};
};

void send_sockets(const net::Descriptor& line, std::span<const int> numbers) {
  Parcel parcel;
  numbers = numbers.first(std::min(numbers.size(), most_sockets));
  cmsghdr* const header = CMSG_FIRSTHDR(&parcel.message);
  header->cmsg_len = CMSG_LEN(numbers.size_bytes());
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::ranges::copy(std::as_bytes(numbers), reinterpret_cast<std::byte*>(CMSG_DATA(header)));
  parcel.message.msg_controllen = numbers.empty() ? 0 : CMSG_SPACE(numbers.size_bytes());
  ::sendmsg(line.number(), &parcel.message, MSG_NOSIGNAL);
}

/// Nothing if the line has broken, or is out of step because no answer came.
std::optional<Sockets> ask_for_sockets(const net::Descriptor& line, std::string_view address) {
  Parcel parcel;
  if (::send(line.number(), address.data(), address.size(), MSG_NOSIGNAL) < 0 ||
      ::recvmsg(line.number(), &parcel.message, MSG_CMSG_CLOEXEC) <= 0) {
    return std::nullopt;
  }
  Sockets sockets;
  const cmsghdr* const header = CMSG_FIRSTHDR(&parcel.message);
  for (std::size_t at = 0; header != nullptr && CMSG_LEN(at) < header->cmsg_len; at += sizeof(int)) {
    int number = -1;
    std::memcpy(&number, CMSG_DATA(header) + at, sizeof number);
    sockets.emplace_back(number);
  }
  return sockets;
}

}  // namespace

std::string lineage_of(const config::File& file) {
  const std::string inbound = file.inbound ? to_string(file.inbound->listen) : "";
  return "ballast-" + durable::Digest::of({file.service, inbound}).hex() + "-";
}

Sockets Predecessors::borrow(const std::string& address) {
  if (!found_) {
    found_.emplace();
    for (const std::string& name : meeting_places(lineage_)) {
      net::Descriptor line = meet(::connect, name, 0);
      if (line && is_same_user(line)) found_->push_back({.line = std::move(line)});
    }
  }
  for (auto& [line, has_lent] : *found_) {
    std::optional<Sockets> sockets = ask_for_sockets(line, address);
    if (!sockets) line = {};
    if (!sockets || sockets->empty()) continue;
    has_lent = true;
    return std::move(*sockets);
  }
  return {};
}

void Predecessors::keep_lenders() {
  if (!found_) found_.emplace();
  std::erase_if(*found_, [](const Predecessor& one) { return !one.has_lent; });
}

void Predecessors::relieve() {
  keep_lenders();
  if (!found_->empty()) log_info("taking over from the process that listened before");
  for (const Predecessor& lender : std::exchange(*found_, {}))
    ::send(lender.line.number(), serving.data(), serving.size(), MSG_NOSIGNAL);
}

Lender::Lender(net::Loop& loop, const std::string& lineage, const SocketNumbers& sockets, Extras extras,
               net::Watcher& on_relieved)
    : loop_{loop}, sockets_{sockets}, extras_{std::move(extras)}, on_relieved_{on_relieved} {
  net::Descriptor place = meet(::bind, lineage + std::to_string(durable::random_number()), SOCK_NONBLOCK);
  if (!place || ::listen(place.number(), SOMAXCONN) != 0) {
    log_warning("no Unix socket can be had, so a new process cannot take over from this one");
    return;
  }
  listener_.emplace(loop, std::move(place),
                    [this](net::Descriptor successor) { admit(std::move(successor)); });
}

void Lender::admit(net::Descriptor successor) {
  if (successor_ || !is_same_user(successor)) return;
  successor_ = std::move(successor);
  poll_.emplace(loop_, successor_.number(), static_cast<net::Watcher&>(*this)).watch(UV_READABLE);
}

void Lender::wake() {
  std::array<char, 512> buffer{};
  const ssize_t size = ::recv(successor_.number(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (size < 0 && errno == EAGAIN && !poll_->failed()) return;
  if (size <= 0) {
    poll_.reset();
    successor_ = {};
    return;
  }
  const std::string_view message{buffer.data(), static_cast<std::size_t>(size)};
  loop_.read_clock();
  if (message == serving) return on_relieved_.wake();
  const auto found = sockets_.find(message);
  send_sockets(successor_, found != sockets_.end() ? found->second : numbers_of(extras_(message)));
}

}  // namespace ballast::sidecar

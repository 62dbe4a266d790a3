#include "ballast/sidecar/members/bequest.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include "ballast/core/gossip/message.hpp"

// The readiness travels as one more member, after the others.

namespace ballast::sidecar {

Sockets write_bequest(Bequest bequest) {
  bequest.members.push_back({.offer = {.ready = bequest.was_ready}});
  const std::string bytes = gossip::pack_members(bequest.members);
  Sockets lent;
  const net::Descriptor& file = lent.emplace_back(::memfd_create("ballast-members", MFD_CLOEXEC));
  if (::write(file.number(), bytes.data(), bytes.size()) != std::ssize(bytes)) lent.clear();
  return lent;
}

Bequest read_bequest(const Sockets& lent) {
  struct stat file{};
  if (lent.empty() || ::fstat(lent.front().number(), &file) != 0) return {};
  std::string bytes(static_cast<std::size_t>(file.st_size), '\0');
  if (::pread(lent.front().number(), bytes.data(), bytes.size(), 0) != std::ssize(bytes)) return {};
  std::optional<std::vector<gossip::Member>> members = gossip::unpack_members(bytes);
  if (!members || members->empty()) return {};
  const bool was_ready = members->back().offer.ready;
  members->pop_back();
  return {.was_ready = was_ready, .members = std::move(*members)};
}

}  // namespace ballast::sidecar

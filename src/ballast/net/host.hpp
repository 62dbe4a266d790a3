#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ballast/net/address.hpp"
#include "ballast/net/loop.hpp"

namespace ballast::net {

/// A name and a port, and the addresses that they were last known to have. Looking them up never blocks
/// the loop, and the last good addresses stay while the resolver fails or is silent.
class Host : Pinned {
 public:
  Host(Loop& loop, std::string name, std::uint16_t port);
  ~Host();

  /// The most promising first. If they are old, this also starts a lookup.
  [[nodiscard]] const std::vector<Address>& addresses();
  [[nodiscard]] bool is_looking_up() const { return lookup_ != nullptr; }

  /// Wakes `watcher` once, when the lookup ends.
  void await(Watcher& watcher) { waiting_.push_back(&watcher); }
  void forget(Watcher& watcher) { std::erase(waiting_, &watcher); }

  /// Puts an address that did not answer behind the others.
  void demote(const Address& address);

 private:
  void look_up();
  void adopt(std::vector<Address> found);

  Loop& loop_;
  std::string name_;
  std::uint16_t port_;
  std::vector<Address> addresses_;
  Instant expires_;
  uv_getaddrinfo_t* lookup_ = nullptr;  // owned by its callback, which may come after this is gone
  std::vector<Watcher*> waiting_;
};

}  // namespace ballast::net

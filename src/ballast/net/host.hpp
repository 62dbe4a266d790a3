#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "ballast/net/address.hpp"
#include "ballast/net/loop.hpp"
#include "ballast/net/target.hpp"
#include "ballast/net/tls/session.hpp"

namespace ballast::net {

/// A target, and the addresses that it was last known to have. Looking them up never blocks
/// the loop, and the last good addresses stay while the resolver fails or is silent.
class Host : Pinned {
 public:
  Host(Loop& loop, Target target);
  ~Host();

  [[nodiscard]] const Target& target() const { return target_; }
  /// For a new connection. Null if the target is reached in clear.
  [[nodiscard]] std::unique_ptr<TlsSession> open_session(std::string_view protocol) const;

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
  Target target_;
  std::shared_ptr<TlsTicket> ticket_ = std::make_shared<TlsTicket>();
  std::vector<Address> addresses_;
  Instant expires_;
  uv_getaddrinfo_t* lookup_ = nullptr;  // owned by its callback, which may come after this is gone
  std::vector<Watcher*> waiting_;
};

}  // namespace ballast::net

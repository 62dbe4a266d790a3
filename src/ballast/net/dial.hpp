#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ballast/net/host.hpp"
#include "ballast/net/poll.hpp"

namespace ballast::net {

/// Connects to a host, trying its addresses in turn. It has no timeout: destroy it to give up.
class Dial final : Watcher, Pinned {
 public:
  enum class State : std::uint8_t { dialling, connected, unreachable, out_of_resources };

  /// It may fail at once. Otherwise `watcher` is woken when the state changes.
  Dial(Loop& loop, Host& host, Watcher& watcher);
  ~Dial();

  [[nodiscard]] State state() const { return state_; }

  /// The connected socket.
  [[nodiscard]] Descriptor take() { return std::move(socket_); }

 private:
  void wake() override;
  void try_addresses();
  void give_up_address();

  Loop& loop_;
  Host& host_;
  Watcher& watcher_;
  std::vector<Address> untried_;  // the first is being tried
  Descriptor socket_;
  std::optional<Poll> poll_;
  State state_ = State::dialling;
};

}  // namespace ballast::net

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ballast/net/handshake.hpp"
#include "ballast/net/host.hpp"
#include "ballast/net/poll.hpp"

namespace ballast::net {

/// Connects to a host, trying its addresses in turn, and shakes hands if it speaks TLS. It has no timeout:
/// destroy it to give up.
class Dial final : Watcher, Pinned {
 public:
  enum class State : std::uint8_t { dialling, connected, unreachable, out_of_resources };

  /// It may fail at once. Otherwise `watcher` is woken when the state changes. `protocol`, a constant, is
  /// offered by ALPN.
  Dial(Loop& loop, Host& host, Watcher& watcher, std::string_view protocol = {});
  ~Dial();

  [[nodiscard]] State state() const { return state_; }

  /// Once it is connected.
  [[nodiscard]] Wire take();

  /// Why it is unreachable.
  [[nodiscard]] const Failure& failure() const { return failure_; }

 private:
  void wake() override;
  void try_addresses();
  void give_up_address();
  void note(int error);
  void follow_connecting();
  void follow_handshake();

  Loop& loop_;
  Host& host_;
  Watcher& watcher_;
  std::string_view protocol_;
  std::vector<Address> untried_;  // the first is being tried
  Descriptor socket_;
  std::optional<Poll> poll_;
  std::unique_ptr<Handshake> handshake_;
  State state_ = State::dialling;
  Failure failure_;
};

}  // namespace ballast::net

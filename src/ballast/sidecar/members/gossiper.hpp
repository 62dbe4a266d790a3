#pragma once

#include <list>

#include "ballast/net/datagrams.hpp"
#include "ballast/sidecar/members/source.hpp"

namespace ballast::sidecar {

/// Drives a `gossip::Node` over UDP.
class Gossiper final : public MemberSource, net::Watcher {
 public:
  Gossiper(net::Loop& loop, const Plan& plan, const gossip::Offer& offer, net::Descriptor socket,
           std::span<const gossip::Member> known, net::Watcher& on_change);

  void follow(const Plan& plan, const gossip::Offer& offer) override;
  void leave() override;
  void stand_down() override;

  [[nodiscard]] bool has_joined() const override {
    return node_.has_joined() || has_inherited_ || seeds_.empty();
  }
  [[nodiscard]] MembersView view(Instant now) const override;
  [[nodiscard]] const net::Descriptor* socket() const override { return port_ ? &port_->socket() : nullptr; }

 private:
  void wake() override;
  void receive(std::string_view datagram, const net::Address& sender);
  void report_solitude();
  void look_up_seeds();
  void follow_up();

  net::Loop& loop_;
  net::Watcher& on_change_;
  const bool has_inherited_;
  Keyring keyring_;
  gossip::Node node_;
  std::vector<config::Address> listed_seeds_;
  std::list<net::Host> seeds_;  // without itself
  std::uint64_t seen_version_ = 0;
  /// When it warns if it has not joined; `never` once it has warned.
  Instant lonely_at_;
  bool is_lonely_ = false;
  std::optional<net::DatagramPort> port_;
  net::Timer timer_;
};

}  // namespace ballast::sidecar

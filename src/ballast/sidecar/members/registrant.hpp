#pragma once

#include "ballast/durable/members/registrar.hpp"
#include "ballast/sidecar/members/source.hpp"

namespace ballast::sidecar {

/// A member through a coordinator, which knows only those that are ready, and names each by its endpoint.
class Registrant final : public MemberSource, net::Watcher {
 public:
  /// Throws `std::runtime_error` if the coordinator's location can never work.
  Registrant(net::Loop& loop, const Plan& plan, const gossip::Offer& offer,
             std::span<const gossip::Member> known, net::Watcher& on_change);

  void follow(const Plan& plan, const gossip::Offer& offer) override;
  void leave() override { registrar_.wish({.services = wishes_.services}); }
  void stand_down() override { registrar_.stand_down(); }

  [[nodiscard]] bool has_joined() const override { return registrar_.findings().has_listed; }
  [[nodiscard]] bool has_published() const override {
    return registrar_.findings().registered == wishes_.own;
  }
  [[nodiscard]] MembersView view(Instant now) const override;

 private:
  void wake() override;

  net::Watcher& on_change_;
  const std::string location_;  // without credentials
  durable::Registrar::Wishes wishes_;
  bool was_failing_ = false;
  net::Bell bell_;
  durable::Registrar registrar_;
};

}  // namespace ballast::sidecar

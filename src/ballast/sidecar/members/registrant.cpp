#include "ballast/sidecar/members/registrant.hpp"

#include "ballast/sidecar/log.hpp"

namespace ballast::sidecar {
namespace {

std::unique_ptr<durable::Registry> registry_for(const config::Members& members) {
  auto registry = durable::open_registry(members.coordinator, durable::Registrar::patience_for(members.ttl));
  if (!registry)
    throw std::runtime_error{"`members.coordinator` cannot be used: " + registry.error().message};
  return std::move(*registry);
}

/// That of etcd never has credentials.
std::string shown_coordinator(const std::string& location) {
  return location.starts_with("etcd") ? location : sql::shown(location);
}

durable::Registration registration_of(const gossip::Offer& offer) {
  return {.service = offer.service, .endpoint = offer.endpoint, .zone = offer.zone};
}

/// Its own service is read too, so that its status shows its peers.
durable::Registrar::Wishes wishes_of(const Plan& plan, const gossip::Offer& offer) {
  durable::Registrar::Wishes wishes{.services = services_named_in(plan.file)};
  wishes.services.insert(offer.service);
  if (offer.ready) wishes.own = registration_of(offer);
  return wishes;
}

durable::Registrations registrations_of(std::span<const gossip::Member> members) {
  durable::Registrations all;
  for (const gossip::Member& member : members) {
    if (member.serves()) all.insert(registration_of(member.offer));
  }
  return all;
}

}  // namespace

Registrant::Registrant(net::Loop& loop, const Plan& plan, const gossip::Offer& offer,
                       std::span<const gossip::Member> known, net::Watcher& on_change)
    : on_change_{on_change},
      location_{shown_coordinator(plan.file.members.coordinator)},
      wishes_{wishes_of(plan, offer)},
      bell_{loop, *this},
      registrar_{registry_for(plan.file.members), plan.file.members.ttl, wishes_, registrations_of(known),
                 [this] { bell_.ring(); }} {}

void Registrant::follow(const Plan& plan, const gossip::Offer& offer) {
  wishes_ = wishes_of(plan, offer);
  registrar_.wish(wishes_);
}

void Registrant::wake() {
  const std::optional<std::string> failure = registrar_.findings().failure;
  if (failure && !was_failing_)
    log_warning("members: the coordinator is failing, so the last good members stay: " + *failure);
  if (!failure && was_failing_) log_info("members: the coordinator works again");
  was_failing_ = failure.has_value();
  on_change_.wake();
}

MembersView Registrant::view(Instant /*now*/) const {
  const durable::Registrar::Findings findings = registrar_.findings();
  MembersView view{.coordinator =
                       MembersView::Coordinator{.location = location_, .failure = findings.failure}};
  for (const durable::Registration& one : findings.members) {
    const gossip::Offer offer{
        .service = one.service, .endpoint = one.endpoint, .zone = one.zone, .ready = true};
    // Anyone who can write to the coordinator could have put it there.
    if (offer.size() > gossip::longest_offer) continue;
    view.rows.push_back({.member = {.name = one.endpoint, .offer = offer}, .is_self = one == wishes_.own});
  }
  return view;
}

}  // namespace ballast::sidecar

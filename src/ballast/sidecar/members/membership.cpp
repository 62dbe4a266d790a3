#include "ballast/sidecar/members/membership.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "ballast/config/text.hpp"
#include "ballast/sidecar/log.hpp"
#include "ballast/sidecar/members/gossiper.hpp"
#include "ballast/sidecar/members/registrant.hpp"
#include "ballast/sidecar/setup/takeover.hpp"

namespace ballast::sidecar {
namespace {

constexpr Duration longest_join = std::chrono::seconds{2};
constexpr Duration gap_between_changes = std::chrono::milliseconds{100};

// What a successor asks for. No address is spelt like them.
std::string bequest_request(const config::Members& members) {
  return members.gossip.is_set() ? "members by gossip" : "members by a coordinator";
}
std::string socket_request(const config::Members& members) { return "udp " + to_string(members.gossip); }

net::Descriptor open_gossip_socket(const config::Members& members, Predecessors& predecessors) {
  const std::string address = to_string(members.gossip);
  // In the other order, a predecessor that leaves just then would neither free the port in time nor lend it.
  Sockets sockets = predecessors.borrow(socket_request(members));
  try {
    if (sockets.empty()) sockets.push_back(net::bind_datagrams(members.gossip.host, members.gossip.port));
  } catch (const std::system_error& error) {
    throw std::runtime_error{
        fmt::format("cannot listen on {} for gossip: {}", address, error.code().message())};
  }
  log_info("gossip: listening on " + address);
  return std::move(sockets.front());
}

/// A coordinator lists only those that are ready, and so cannot tell.
std::string_view fate_of(const std::string& service, const std::string& endpoint, const MembersView& view) {
  for (const MembersView::Row& row : view.rows) {
    const gossip::Member& member = row.member;
    if (member.offer.service != service || member.offer.endpoint != endpoint) continue;
    if (member.is_present()) return "is no longer ready";
    return member.state == gossip::State::left ? "has left" : "is taken for dead";
  }
  return view.coordinator ? "is no longer registered" : "is no longer on offer";
}

void log_turnover(const std::string& service, const ServiceMembers& before, const ServiceMembers& now,
                  const MembersView& view) {
  const auto is_ready_in = [](const ServiceMembers& members, const std::string& endpoint) {
    return members.contains(endpoint) && members.at(endpoint).ready;
  };
  for (const auto& [endpoint, listing] : now) {
    if (listing.ready && !is_ready_in(before, endpoint))
      log_info(fmt::format("members: {} has gained {}", service, config::visible(endpoint)));
  }
  for (const auto& [endpoint, listing] : before) {
    if (!listing.ready || is_ready_in(now, endpoint)) continue;
    log_info(fmt::format("members: {} has lost {}, which {}", service, config::visible(endpoint),
                         fate_of(service, endpoint, view)));
  }
  if (now.empty() && !before.empty())
    log_warning(fmt::format("members: {} has no ready member left", service));
}

}  // namespace

Membership::Membership(net::Loop& loop, const std::shared_ptr<const Plan>& plan,
                       const admin::Overview& overview, Predecessors& predecessors, net::Watcher& on_change)
    : Membership{loop,      plan,
                 overview,  predecessors,
                 on_change, read_bequest(predecessors.borrow(bequest_request(plan->file.members)))} {}

Membership::Membership(net::Loop& loop, std::shared_ptr<const Plan> plan, const admin::Overview& overview,
                       Predecessors& predecessors, net::Watcher& on_change, const Bequest& bequest)
    : loop_{loop},
      on_change_{on_change},
      plan_{std::move(plan)},
      joined_by_{after(loop.read_clock(), longest_join)},
      timer_{loop, *this},
      readiness_{loop, overview, bequest.was_ready, on_readiness_} {
  const config::Members& members = plan_->file.members;
  if (members.gossip.is_set()) {
    source_ = std::make_unique<Gossiper>(loop, *plan_, offer(), open_gossip_socket(members, predecessors),
                                         bequest.members, on_news_);
  } else {
    source_ = std::make_unique<Registrant>(loop, *plan_, offer(), bequest.members, on_news_);
  }
  is_joining_ = !services_named_in(plan_->file).empty() && !source_->has_joined();
  timer_.set(loop.now());
}

gossip::Offer Membership::offer() const {
  const config::Members& members = plan_->file.members;
  const bool serves = members.advertise.is_set();
  return {.service = plan_->file.service,
          .endpoint = serves ? to_string(members.advertise) : "",
          .zone = members.zone,
          .ready = serves && readiness_.is_ready() && !has_ended_};
}

void Membership::follow(std::shared_ptr<const Plan> plan) {
  plan_ = std::move(plan);
  source_->follow(*plan_, offer());
  gather_services();
}

void Membership::advertise() {
  if (has_ended_) return;
  const gossip::Offer offered = offer();
  if (!offered.ready) {
    // At the start this is usual, since the service takes time to come up.
    const bool was_offered = std::exchange(is_announced_, false);
    (was_offered ? log_warning
                 : log_info)(fmt::format("members: the service is {} offered, because {}",
                                         was_offered ? "no longer" : "not", readiness_.obstacle()));
  }
  source_->follow(*plan_, offered);
  announce();
}

void Membership::announce() {
  if (is_announced_ || !is_offered()) return;
  is_announced_ = true;
  log_info("members: the service is ready, and is offered at " + offer().endpoint);
}

void Membership::leave() {
  if (!std::exchange(has_ended_, true)) source_->leave();
}

void Membership::stand_down() {
  has_ended_ = true;
  source_->stand_down();
}

void Membership::wake() {
  next_change_ = after(loop_.now(), gap_between_changes);
  if (has_ended_) return;
  announce();
  const bool has_just_joined = is_joining_ && (source_->has_joined() || loop_.now() >= joined_by_);
  if (has_just_joined) is_joining_ = false;
  const bool has_changed = gather_services();
  timer_.set(is_joining_ ? next_change_ : std::max(next_change_, flaps_.next_change()));
  if (has_changed || has_just_joined) on_change_.wake();
}

bool Membership::gather_services() {
  Services found;
  for (const std::string& name : services_named_in(plan_->file)) found[name];
  const MembersView known = found.empty() ? MembersView{} : source_->view(loop_.now());
  for (const MembersView::Row& row : known.rows) {
    const gossip::Offer& offered = row.member.offer;
    if (row.member.serves() && found.contains(offered.service))
      found[offered.service].emplace(offered.endpoint, Listing{.zone = offered.zone});
  }
  found = flaps_.steadied(std::move(found), services_, loop_.now());
  if (found == services_) return false;
  for (const auto& [name, members] : found) log_turnover(name, services_[name], members, known);
  services_ = std::move(found);
  return true;
}

Sockets Membership::lend(std::string_view what) const {
  Sockets lent;
  if (what == bequest_request(plan_->file.members)) {
    Bequest bequest{.was_ready = offer().ready};
    for (MembersView::Row& row : view().rows) bequest.members.push_back(std::move(row.member));
    lent = write_bequest(std::move(bequest));
  } else if (what == socket_request(plan_->file.members) && source_->socket() != nullptr) {
    lent.emplace_back(::fcntl(source_->socket()->number(), F_DUPFD_CLOEXEC, 0));
  }
  return lent;
}

MembersView Membership::view() const {
  MembersView view = source_->view(loop_.now());
  view.advertised = is_offered();
  if (!view.advertised) {
    view.obstacle =
        offer().ready ? "the coordinator has not accepted its registration" : readiness_.obstacle();
  }
  std::ranges::sort(view.rows, {}, [](const MembersView::Row& row) {
    return std::tie(row.member.offer.service, row.member.name);
  });
  return view;
}

}  // namespace ballast::sidecar

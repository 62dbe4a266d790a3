#pragma once

#include <memory>

#include "ballast/sidecar/members/bequest.hpp"
#include "ballast/sidecar/members/readiness.hpp"
#include "ballast/sidecar/members/source.hpp"

namespace ballast::sidecar {

/// Offers this sidecar's service while that is ready, and follows the services that its file names. It lives
/// on the main thread.
class Membership final : net::Watcher, Pinned {
 public:
  /// `on_change` is woken when `services` or `is_joining` has changed. Throws `std::runtime_error`.
  Membership(net::Loop& loop, const std::shared_ptr<const Plan>& plan, const admin::Overview& overview,
             Predecessors& predecessors, net::Watcher& on_change);

  void follow(std::shared_ptr<const Plan> plan);
  /// Tells the others to stop calling.
  void leave();
  /// Says nothing, because a new process goes on as this member.
  void stand_down();
  /// What that process asks for. Empty if `what` is nothing of ours.
  [[nodiscard]] Sockets lend(std::string_view what) const;

  [[nodiscard]] const Services& services() const { return services_; }
  /// At the start, until it knows the members or has waited long enough.
  [[nodiscard]] bool is_joining() const { return is_joining_ && !has_ended_; }
  [[nodiscard]] MembersView view() const;

 private:
  Membership(net::Loop& loop, std::shared_ptr<const Plan> plan, const admin::Overview& overview,
             Predecessors& predecessors, net::Watcher& on_change, const Bequest& bequest);

  void wake() override;
  void advertise();
  /// Logs the offer once it has been made.
  void announce();
  [[nodiscard]] bool is_offered() const { return offer().ready && source_->has_published(); }
  [[nodiscard]] gossip::Offer offer() const;
  /// Returns whether they have changed.
  bool gather_services();

  net::Loop& loop_;
  net::Watcher& on_change_;
  std::shared_ptr<const Plan> plan_;
  Services services_;
  Flaps flaps_;
  bool is_joining_ = false;
  bool has_ended_ = false;
  bool is_announced_ = false;
  const Instant joined_by_;
  Instant next_change_{};
  net::Timer timer_;
  // Changes are taken up from the timer, which makes one generation of a burst of them.
  net::Callback on_news_{[this] { timer_.set(next_change_); }};
  net::Callback on_readiness_{[this] { advertise(); }};
  Readiness readiness_;
  std::unique_ptr<MemberSource> source_;
};

}  // namespace ballast::sidecar

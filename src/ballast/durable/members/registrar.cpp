#include "ballast/durable/members/registrar.hpp"

#include <algorithm>

namespace ballast::durable {
namespace {

using Clock = std::chrono::steady_clock;

Duration renewal_gap(Duration ttl) { return ttl / 5; }
Duration visiting_gap(Duration ttl) { return std::min<Duration>(renewal_gap(ttl), std::chrono::seconds{1}); }

}  // namespace

Duration Registrar::patience_for(Duration ttl) {
  return std::clamp<Duration>(ttl / 3, std::chrono::seconds{1}, sql::usual_patience);
}

Registrar::Registrar(std::unique_ptr<Registry> registry, Duration ttl, Wishes wishes, Registrations known,
                     std::function<void()> on_change)
    : registry_{std::move(registry)},
      ttl_{ttl},
      on_change_{std::move(on_change)},
      last_good_{ttl + patience_for(ttl), known},
      wishes_{std::move(wishes)},
      findings_{.members = std::move(known)},
      thread_{[this] { work(); }} {}

Registrar::~Registrar() {
  const std::scoped_lock lock{mutex_};
  closing_ = true;
  news_.notify_one();
}

void Registrar::wish(Wishes wishes) {
  const std::scoped_lock lock{mutex_};
  if (closing_ || wishes == wishes_) return;
  wishes_ = std::move(wishes);
  has_new_wishes_ = true;
  news_.notify_one();
}

void Registrar::stand_down() {
  const std::scoped_lock lock{mutex_};
  closing_ = true;
  has_new_wishes_ = false;
  news_.notify_one();
}

Registrar::Findings Registrar::findings() const {
  const std::scoped_lock lock{mutex_};
  return findings_;
}

void Registrar::work() {
  std::unique_lock lock{mutex_};
  while (std::exchange(has_new_wishes_, false) || !closing_) {
    const Wishes wishes = wishes_;
    const bool reads = !closing_;
    lock.unlock();
    const Answer<void> registered = register_as(wishes.own);
    // One that may not write can still follow the others.
    const Answer<void> listed = reads ? read(wishes.services) : Answer<void>{};
    lock.lock();

    Findings found{.members = last_good_.members(), .has_listed = last_listing_ != never};
    if (registered) found.registered = wishes.own;
    if (!registered || !listed) found.failure = (registered ? listed : registered).error().message;
    if (std::exchange(findings_, found) != found) on_change_();
    news_.wait_for(lock, visiting_gap(ttl_), [this] { return has_new_wishes_ || closing_; });
  }
}

Answer<void> Registrar::register_as(const std::optional<Registration>& own) {
  if (enrolled_ && enrolled_ != own) {
    if (Answer<void> withdrawn = registry_->withdraw(); !withdrawn) return withdrawn;
    enrolled_.reset();
  }
  const Instant now = Clock::now();
  if (!own || (enrolled_ && now < next_renewal_)) return {};
  enrolled_ = own;
  Answer<void> answer = registry_->enrol(*own, ttl_);
  next_renewal_ = answer ? after(now, renewal_gap(ttl_)) : now;
  return answer;
}

Answer<void> Registrar::read(const std::set<std::string>& services) {
  Answer<Registrations> listed = registry_->list(services, Clock::now());
  const Instant now = Clock::now();
  // A stall too short to fail anything can still let leases run out.
  if (!listed || between(last_listing_, now) > ttl_ / 2) last_good_.note_trouble();
  if (!listed) return std::unexpected{listed.error()};
  last_listing_ = now;
  last_good_.note(std::move(*listed), now);
  return {};
}

}  // namespace ballast::durable

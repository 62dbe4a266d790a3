#include "ballast/durable/leases/holder.hpp"

#include <utility>

namespace ballast::durable {
namespace {

using std::chrono::steady_clock;

constexpr std::string_view unrenewed = "it could not be renewed in time";

}  // namespace

Holder::Holder(std::unique_ptr<LeaseStore> store, Grant grant, Tenure tenure, OnChange on_change)
    : store_{std::move(store)},
      grant_{std::move(grant)},
      on_change_{std::move(on_change)},
      tenure_{tenure},
      why_{unrenewed} {
  announce();
  watchman_ = std::jthread{[this] { watch_the_clock(); }};
  renewer_ = std::jthread{[this] { keep_renewing(); }};
}

Holder::~Holder() { std::ignore = release(); }

bool Holder::holds() const {
  const std::scoped_lock lock{mutex_};
  return tenure_.holds(steady_clock::now());
}

std::string Holder::why_ended() const {
  const std::scoped_lock lock{mutex_};
  return tenure_.holds(steady_clock::now()) ? "" : why_;
}

Answer<void> Holder::release() {
  if (!store_) return {};
  {
    const std::scoped_lock lock{mutex_};
    end("it was released");
  }
  watchman_.join();
  renewer_.join();
  return std::exchange(store_, nullptr)->release(grant_);
}

void Holder::keep_renewing() {
  std::unique_lock lock{mutex_};
  for (Instant now = steady_clock::now(); tenure_.holds(now); now = steady_clock::now()) {
    if (now < tenure_.renew_at()) {
      changed_.wait_until(lock, tenure_.renew_at());
      continue;
    }
    lock.unlock();
    const Answer<bool> renewal = store_->renew(grant_);
    lock.lock();
    note(renewal, now);
  }
}

void Holder::watch_the_clock() {
  std::unique_lock lock{mutex_};
  while (tenure_.holds(steady_clock::now())) changed_.wait_until(lock, tenure_.stand_down_at());
  lock.unlock();
  ended_.request_stop();
}

void Holder::note(const Answer<bool>& renewal, Instant asked) {
  const Instant now = steady_clock::now();
  if (!tenure_.holds(now)) return;
  if (!renewal) {
    tenure_.renewal_failed(now);
    why_ = std::string{unrenewed} + ": " + renewal.error().message;
  } else if (*renewal) {
    tenure_.renewed(asked, now);
    why_ = unrenewed;
    announce();
  } else {
    end("the store has ended it, or has been raised above its token");
  }
}

void Holder::end(std::string why) {
  const Instant now = steady_clock::now();
  if (!tenure_.holds(now)) return;
  tenure_.end(now);
  why_ = std::move(why);
  announce();
}

void Holder::announce() {
  if (on_change_) on_change_(grant_, tenure_);
  changed_.notify_all();
}

}  // namespace ballast::durable

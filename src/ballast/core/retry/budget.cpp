#include "ballast/core/retry/budget.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ballast/core/settings.hpp"

namespace ballast {

using namespace std::chrono_literals;

Budget::Budget(double share, Traffic traffic, int reserve)
    : earned_per_call_{std::llround(share * token)},
      reserve_{reserve * token},
      deposits_{traffic == Traffic::heavy ? std::make_unique<Counter>() : nullptr} {
  refuse(flaws_in(RetrySettings{.budget = share}));
}

[[gnu::cold, gnu::noinline]] void Budget::deposit_guarded(Instant now) {
  const std::scoped_lock lock{mutex_};
  settle(now);
  earn(1);
}

bool Budget::withdraw(Instant now, Priority priority) {
  const std::scoped_lock lock{mutex_};
  if (!affords(now, priority)) return false;
  balance_ -= token;
  return true;
}

bool Budget::can_withdraw(Instant now, Priority priority) {
  const std::scoped_lock lock{mutex_};
  return affords(now, priority);
}

void Budget::charge(Instant now) {
  const std::scoped_lock lock{mutex_};
  settle(now);
  balance_ -= token;
}

double Budget::balance(Instant now) {
  const std::scoped_lock lock{mutex_};
  settle(now);
  return static_cast<double>(balance_) / token;
}

void Budget::take_over(Budget& earlier, Instant now) {
  const std::scoped_lock lock{earlier.mutex_};
  earlier.settle(now);
  earnings_ = earlier.earnings_;
  current_second_ends_ = earlier.current_second_ends_;
  balance_ = std::min(earlier.balance_, most_savings());
}

bool Budget::affords(Instant now, Priority priority) {
  settle(now);
  return balance_ - token >= (priority == Priority::sheddable ? most_savings() / 2 : 0);
}

void Budget::settle(Instant now) {
  if (deposits_) earn(deposits_->take());
  Instant& ends = current_second_ends_;
  if (now < ends) return;
  for (std::size_t i = 0; i < earnings_.size() && now >= ends; ++i, ends = after(ends, 1s)) {
    std::ranges::rotate(earnings_, earnings_.end() - 1);
    earnings_.front() = 0;
  }
  if (now >= ends) ends = after(now, 1s);
  if (deposits_) second_ends_ = ends;
  balance_ = std::min(balance_, most_savings());
}

void Budget::earn(std::uint64_t calls) {
  const Millionths earned = static_cast<Millionths>(calls) * earned_per_call_;
  earnings_.front() += earned;
  balance_ = std::min(balance_ + earned, most_savings());
}

Budget::Millionths Budget::most_savings() const {
  return std::max(reserve_, std::reduce(earnings_.begin(), earnings_.end()));
}

}  // namespace ballast

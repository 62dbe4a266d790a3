#include "ballast/core/retry/budget.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ballast/core/settings.hpp"

namespace ballast {

using namespace std::chrono_literals;

Budget::Budget(double share) : earned_per_call_{static_cast<Millionths>(std::llround(share * token))} {
  refuse(flaws_in(RetrySettings{.budget = share}));
}

bool Budget::withdraw(Instant now) {
  const std::scoped_lock lock{mutex_};
  settle(now);
  if (balance_ < token) return false;
  balance_ -= token;
  return true;
}

[[gnu::cold, gnu::noinline]] double Budget::balance(Instant now) {
  const std::scoped_lock lock{mutex_};
  settle(now);
  return static_cast<double>(balance_) / token;
}

void Budget::settle(Instant now) {
  const Millionths earned = deposits_.take() * earned_per_call_;
  earnings_.front() += earned;
  balance_ += earned;
  cap_savings();

  Instant ends = second_ends_.load(std::memory_order_relaxed);
  if (now < ends) return;
  for (std::size_t i = 0; i < earnings_.size() && now >= ends; ++i, ends = after(ends, 1s)) {
    std::ranges::rotate(earnings_, earnings_.end() - 1);
    earnings_.front() = 0;
  }
  second_ends_ = now < ends ? ends : after(now, 1s);
  cap_savings();
}

void Budget::cap_savings() {
  balance_ = std::min(balance_, std::max(reserve, std::reduce(earnings_.begin(), earnings_.end())));
}

}  // namespace ballast

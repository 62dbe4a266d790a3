#include "ballast/traffic/arrivals.hpp"

#include <cmath>
#include <utility>

namespace ballast::traffic {

Arrivals::Arrivals(net::Loop& loop, const Terms& terms, std::function<void(Instant)> call)
    : loop_{loop},
      per_second_{terms.per_second},
      call_{std::move(call)},
      random_{terms.seed},
      next_{terms.start},
      end_{terms.end},
      timer_{loop, *this} {
  timer_.set(next_);
}

void Arrivals::wake() {
  while (!are_over() && next_ <= loop_.now()) {
    call_(next_);
    next_ = after(next_, scaled(std::chrono::seconds{1}, -std::log1p(-random_.fraction()) / per_second_));
  }
  if (!are_over()) timer_.set(next_);
}

}  // namespace ballast::traffic

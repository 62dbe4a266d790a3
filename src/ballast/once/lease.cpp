#include "ballast/once/lease.hpp"

#include <tuple>
#include <utility>

namespace ballast {

Lease::Lease(std::unique_ptr<durable::Holder> holder)
    : token_{holder->token()}, ended_{holder->stop_token()}, holder_{std::move(holder)} {}

Lease::Outcome Lease::acquire(const Options& options, Instant deadline, std::stop_token stop) {
  const durable::Candidate candidate{
      .bid = {.name = options.name, .ttl = options.ttl, .holder = options.holder},
      .stop = std::move(stop),
      .deadline = deadline};
  durable::Candidate::Outcome holder = candidate.acquire(options.store);
  if (!holder) return std::unexpected{std::move(holder.error())};
  return Lease{std::move(*holder)};
}

Lease::Outcome Lease::acquire(const Options& options, std::stop_token stop) {
  return acquire(options, never, std::move(stop));
}

Lease::Outcome Lease::try_acquire(const Options& options) { return acquire(options, Instant::min()); }

void Lease::release() {
  if (holder_) std::ignore = holder_->release();
}

}  // namespace ballast

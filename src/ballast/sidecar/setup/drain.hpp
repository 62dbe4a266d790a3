#pragma once

#include <cstdint>
#include <memory>

#include "ballast/net/timer.hpp"
#include "ballast/sidecar/crew.hpp"
#include "ballast/sidecar/supervise/supervision.hpp"

namespace ballast::sidecar {

/// Closes the doors in the order that loses no request, and then stops the loop: first those that face the
/// service's callers, and the others once the service has no more use for them. Supervised children are
/// the service, and are stopped in between.
class Drain final : net::Watcher, Pinned {
 public:
  /// `delay` takes the place of the file's. It takes the doors that it closes out of `sockets`. `crew` must
  /// not outlast it. `children` may be null.
  Drain(net::Loop& loop, Crew& crew, std::shared_ptr<const Generation> generation, SocketNumbers& sockets,
        Duration delay, Supervision* children);

  /// Another process serves the same doors, so all can close now.
  void hurry();

 private:
  enum class Phase : std::uint8_t { accepting, finishing_requests, serving_calls, finishing_calls, storing };

  void wake() override;
  void close_to_callers();
  void close_all();
  [[nodiscard]] bool has_service_finished(Instant now) const;
  [[nodiscard]] std::size_t unstored_results() const;
  [[nodiscard]] bool has_new_calls(Instant now);

  net::Loop& loop_;
  Crew& crew_;
  const std::shared_ptr<const Generation> generation_;
  SocketNumbers& sockets_;
  Supervision* const children_;
  const Duration delay_;
  const Instant began_;
  Instant last_call_;
  std::uint64_t calls_ = 0;
  Phase phase_ = Phase::accepting;
  net::Timer timer_;
};

}  // namespace ballast::sidecar

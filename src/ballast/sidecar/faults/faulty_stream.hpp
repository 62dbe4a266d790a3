#pragma once

#include <memory>
#include <utility>

#include "ballast/http/stream.hpp"
#include "ballast/net/timer.hpp"
#include "ballast/sidecar/faults/hazards.hpp"

namespace ballast::sidecar::faults {

/// What all streams with a fault share: they wake their user on time, and soon after the fault is lifted.
class FaultyStream : public http::ClientStream, net::Watcher, Pinned {
 public:
  FaultyStream(net::Loop& loop, net::Watcher& user, std::shared_ptr<Injected> injected)
      : loop_{loop}, user_{user}, injected_{std::move(injected)}, timer_{loop, *this} {
    ++injected_->hits;
    wake_by(never);
  }
  virtual ~FaultyStream() = default;

 protected:
  [[nodiscard]] const config::Fault& fault() const { return injected_->fault; }
  [[nodiscard]] bool is_lifted() const { return !injected_->holds(now()); }
  [[nodiscard]] Instant now() const { return loop_.now(); }
  void wake_by(Instant time) { timer_.set(std::min(time, after(now(), std::chrono::milliseconds{100}))); }

 private:
  void wake() final {
    if (!is_lifted()) wake_by(never);
    user_.wake();
  }
  void release() final { delete this; }

  net::Loop& loop_;
  net::Watcher& user_;
  std::shared_ptr<Injected> injected_;
  net::Timer timer_;
};

}  // namespace ballast::sidecar::faults

#pragma once

#include <array>
#include <memory>
#include <optional>
#include <stop_token>
#include <utility>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>

#include "ballast/asio/operation.hpp"
#include "ballast/library/drive/conclude.hpp"
#include "ballast/library/drive/judge.hpp"
#include "ballast/library/drive/remote.hpp"

namespace ballast::detail {

struct StrandWaker final : Waker {
  explicit StrandWaker(const boost::asio::any_io_executor& executor)
      : strand{boost::asio::make_strand(executor)} {}

  void wake() noexcept override { step_remotely(); }

  boost::asio::strand<boost::asio::any_io_executor> strand;
  std::function<void()> step_remotely;
};

/// A base of `AsioDriver`, so that the waker outlives the Call that may use it from another thread.
struct WakerHolder {
  StrandWaker waker;
};

/// Drives one Call on a strand of its own. The timer's wait and the running attempts keep it alive.
class AsioDriver : WakerHolder, public std::enable_shared_from_this<AsioDriver>, protected RemoteDriver {
 public:
  void begin() {
    waker.step_remotely = remotely(&AsioDriver::step);
    later([self = shared_from_this()] {
      if (self->terms_.stop.stop_possible()) self->on_stop_.emplace(self->terms_.stop, self->canceller());
      self->step();
    });
  }

  /// Cancels the call from any thread, if it is still there.
  [[nodiscard]] std::function<void()> canceller() { return remotely(&AsioDriver::cancel_now); }

 protected:
  AsioDriver(const boost::asio::any_io_executor& executor, std::shared_ptr<PolicyState> policy, Terms terms,
             bool can_fall_back)
      : WakerHolder{StrandWaker{executor}},
        RemoteDriver{std::move(policy), terms, can_fall_back, waker},
        terms_{std::move(terms)},
        timer_{executor} {}
  ~AsioDriver() = default;

  virtual void answer() = 0;

  void step() {
    if (is_finished()) return;
    if (terms_.stop.stop_requested()) cancel();
    advance();
    if (!is_finished()) {
      set_timer();
      return;
    }
    timer_.cancel();
    alarm_.reset();
    on_stop_.reset();
    answer();
  }

  void later(auto function) const { boost::asio::post(waker.strand, std::move(function)); }

  /// Starts the attempt in `slot`. `done` gets its reply on any thread.
  template <class Operation>
  void start(std::size_t slot, Operation operation, const auto& done) {
    const auto signal = signals_.at(slot) = std::make_shared<boost::asio::cancellation_signal>();
    const auto dress = [&](auto handler) {
      return boost::asio::bind_executor(
          waker.strand, boost::asio::bind_cancellation_slot(signal->slot(), std::move(handler)));
    };
    AsyncWork<Operation>::start(waker.strand, std::move(operation), dress, [signal, done](auto reply) {
      signal->slot().clear();  // what the operation left there is about to dangle
      done(std::move(reply));
    });
  }

  [[nodiscard]] const Terms& terms() const { return terms_; }

 private:
  void interrupt(std::size_t slot) override {
    if (const auto signal = std::exchange(signals_.at(slot), nullptr)) {
      signal->emit(boost::asio::cancellation_type::terminal);
    }
  }

  void cancel_now() {
    cancel();
    step();
  }

  /// A function that runs `member` on the strand. It holds no ownership, so it is safe under any lock.
  std::function<void()> remotely(void (AsioDriver::*member)()) {
    return [executor = waker.strand, weak = weak_from_this(), member] {
      boost::asio::post(executor, [weak, member] {
        if (const auto self = weak.lock()) std::invoke(member, *self);
      });
    };
  }

  void set_timer() {
    const Instant due = next_wake();
    if (std::exchange(timer_set_for_, due) == due) return;
    const Clock& clock = policy().options.clock;
    if (clock.is_manual()) alarm_ = clock.alarm(due, waker.step_remotely);
    timer_.expires_at(clock.is_manual() ? never : due);
    timer_.async_wait(boost::asio::bind_executor(
        waker.strand, [self = shared_from_this()](const boost::system::error_code& superseded) {
          if (superseded) return;
          self->timer_set_for_.reset();
          self->step();
        }));
  }

  const Terms terms_;
  boost::asio::steady_timer timer_;
  std::optional<Instant> timer_set_for_;
  std::unique_ptr<Alarm> alarm_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
  std::array<std::shared_ptr<boost::asio::cancellation_signal>, Call::slots> signals_;
};

}  // namespace ballast::detail

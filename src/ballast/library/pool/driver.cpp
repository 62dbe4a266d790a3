#include "ballast/library/pool/driver.hpp"

#include <vector>

#include "ballast/library/time/sleeper.hpp"

namespace ballast::detail {
namespace {

/// What the calling thread shares with the attempts, which may outlive it.
class Mailbox {
 public:
  struct Letter {
    std::uint32_t attempt = 0;
    Landing landing{};
  };

  void post(Letter letter) {
    {
      const std::scoped_lock lock{mutex_};
      letters_.push_back(std::move(letter));
    }
    sleeper.wake();
  }

  std::vector<Letter> collect() {
    const std::scoped_lock lock{mutex_};
    return std::exchange(letters_, {});
  }

  Sleeper sleeper;

 private:
  std::mutex mutex_;
  std::vector<Letter> letters_;
};

class PoolDriver final : RemoteDriver {
 public:
  PoolDriver(std::shared_ptr<PolicyState> policy, const Terms& terms, bool can_fall_back, Workers& workers,
             PoolWork work, const std::shared_ptr<Mailbox>& mailbox)
      : RemoteDriver{std::move(policy), terms, can_fall_back, mailbox->sleeper},
        stop_{terms.stop},
        workers_{workers},
        work_{std::move(work)},
        mailbox_{mailbox} {}

  Ending run() {
    while (true) {
      for (auto& [attempt, landing] : mailbox_->collect()) {
        if (report(attempt, landing.outcome) && landing.adopt) landing.adopt();
      }
      if (stop_.stop_requested()) cancel();
      advance();
      if (is_finished()) return ending();
      wait();
    }
  }

 private:
  void launch(std::size_t /*slot*/, const std::shared_ptr<Flight>& flight) override {
    const auto letter = std::make_shared<Mailbox::Letter>(flight->attempt.number);
    const auto work = [flight, letter, make = work_] {
      letter->landing = make(flight->attempt);
      flight->land();
    };
    const auto announce = [letter, mailbox = mailbox_] { mailbox->post(std::move(*letter)); };
    if (const auto started = workers_.start({.work = work, .announce = announce}); !started) {
      letter->landing.outcome = Outcome::refused(started.error());
      announce();
    }
  }

  void wait() {
    const Clock& clock = policy().options.clock;
    if (is_idle() || !clock.is_manual()) {
      mailbox_->sleeper.idle(clock, next_wake(), stop_);
      return;
    }
    // Skipping ahead would time out a callee that takes no virtual time at all.
    const auto alarm = clock.alarm(next_wake(), [mailbox = mailbox_] { mailbox->sleeper.wake(); });
    mailbox_->sleeper.sleep(never, stop_);
  }

  const std::stop_token& stop_;
  Workers& workers_;
  const PoolWork work_;
  const std::shared_ptr<Mailbox>& mailbox_;
};

}  // namespace

Ending drive(std::shared_ptr<PolicyState> policy, const Terms& terms, bool can_fall_back, Workers& workers,
             PoolWork work) {
  const auto mailbox = std::make_shared<Mailbox>();
  return PoolDriver{std::move(policy), terms, can_fall_back, workers, std::move(work), mailbox}.run();
}

}  // namespace ballast::detail

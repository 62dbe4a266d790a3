#include "ballast/sidecar/once/orphans.hpp"

#include "ballast/net/timer.hpp"
#include "ballast/sidecar/once/held_write.hpp"

namespace ballast::sidecar {

class Orphans::Orphan final : net::Watcher {
 public:
  Orphan(Orphans& home, std::unique_ptr<HeldWrite> write)
      : home_{home}, timer_{home.loop_, *this}, write_{std::move(write)} {
    write_->detach(*this);
    timer_.set(home.loop_.now());
  }

  std::list<Orphan>::iterator place;

 private:
  void wake() override {
    if (const std::optional<Instant> due = write_->advance(home_.loop_.now())) return timer_.set(*due);
    Orphans& home = home_;
    home.orphans_.erase(place);
    home.notice_emptiness();
  }

  Orphans& home_;
  net::Timer timer_;
  std::unique_ptr<HeldWrite> write_;
};

Orphans::Orphans(net::Loop& loop) : loop_{loop} {}

Orphans::~Orphans() = default;

void Orphans::adopt(std::unique_ptr<HeldWrite> write) {
  const auto place = orphans_.emplace(orphans_.end(), *this, std::move(write));
  place->place = place;
}

void Orphans::drain(std::function<void()> on_empty) {
  on_empty_ = std::move(on_empty);
  notice_emptiness();
}

void Orphans::clear() { orphans_.clear(); }

void Orphans::notice_emptiness() {
  if (on_empty_ && orphans_.empty()) std::exchange(on_empty_, {})();
}

}  // namespace ballast::sidecar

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
    home_.orphans_.erase(place);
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

bool Orphans::empty() const { return orphans_.empty(); }

void Orphans::clear() { orphans_.clear(); }

}  // namespace ballast::sidecar

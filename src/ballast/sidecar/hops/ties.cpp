#include "ballast/sidecar/hops/ties.hpp"

namespace ballast::sidecar {
namespace {

constexpr std::size_t most_early_cancellations = 4096;

std::uint64_t key_of(const context::TieValue& tie) { return tie.follower ? ~tie.id : tie.id; }

}  // namespace

Ties::Copy::Copy(Ties& ties, const context::TieValue& tie, net::Bell& bell)
    : ties_{ties}, key_{key_of(tie)}, bell_{bell} {
  const std::scoped_lock lock{ties_.mutex_};
  const auto [place, is_new] = ties_.copies_.try_emplace(key_, this);
  cancelled_ = !is_new && place->second == nullptr;
}

bool Ties::Copy::is_cancelled() const {
  const std::scoped_lock lock{ties_.mutex_};
  return cancelled_;
}

bool Ties::Copy::start() {
  const std::scoped_lock lock{ties_.mutex_};
  const auto place = ties_.copies_.find(key_);
  if (place != ties_.copies_.end() && place->second == this) ties_.copies_.erase(place);
  return !cancelled_;
}

void Ties::cancel(const context::TieValue& tie) {
  const std::scoped_lock lock{mutex_};
  const auto [place, is_early] = copies_.try_emplace(key_of(tie), nullptr);
  if (Copy* waiting = place->second) {
    waiting->cancelled_ = true;
    waiting->bell_.ring();
  }
  if (!is_early) return;
  early_.push_back(place->first);
  if (early_.size() <= most_early_cancellations) return;
  copies_.erase(early_.front());
  early_.pop_front();
}

}  // namespace ballast::sidecar

#include "ballast/sidecar/shift.hpp"

#include "ballast/sidecar/seed.hpp"

namespace ballast::sidecar {

Shift::Shift(const Workplace& workplace, std::shared_ptr<const Generation> generation, Shift* earlier)
    : generation_{std::move(generation)} {
  Random seeds{fresh_seed()};
  for (Dependency& dependency : generation_->each_dependency()) {
    Proxy& made = proxies_.emplace_back(workplace, *this, dependency, seeds.bits());
    if (Proxy* before = earlier != nullptr ? earlier->proxy(dependency.config().name) : nullptr)
      made.share_pools_of(*before);
  }
}

Proxy* Shift::proxy(std::string_view name) {
  const auto found = generation_->index_by_name.find(name);
  return found != generation_->index_by_name.end() ? &proxies_[found->second] : nullptr;
}

void Shift::deliver() {
  delivers_ = true;
  for (Proxy& one : proxies_) {
    if (config::has_queue(one.dependency().config())) deliverers_.emplace_back(one);
  }
}

void Shift::stop_delivering() {
  if (!std::exchange(delivers_, false)) return;
  users_ += deliverers_.size();
  for (Deliverer& deliverer : deliverers_) deliverer.drain([this] { --users_; });
}

}  // namespace ballast::sidecar

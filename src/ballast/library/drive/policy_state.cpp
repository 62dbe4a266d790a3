#include "ballast/library/drive/policy_state.hpp"

#include <random>

namespace ballast::detail {
namespace {

Listener all_of(const std::vector<Listener>& listeners) {
  if (listeners.empty()) return {};
  return [&listeners](const Event& event) {
    for (const Listener& listener : listeners) {
      if (listener) listener(event);
    }
  };
}

std::uint64_t salt_for(const PolicyOptions& options) {
  return Random{options.seed ? *options.seed : std::random_device{}()}.bits();
}

}  // namespace

PolicyState::PolicyState(PolicySettings settings, PolicyOptions given)
    : options{std::move(given)},
      pipeline{std::move(settings), all_of(options.listeners)},
      salt_{salt_for(options)} {}

PolicyState::PolicyState(PolicySettings settings, const std::shared_ptr<PolicyState>& dependency,
                         Pipeline::Apart apart)
    : dependency_{dependency},
      options{dependency->options},
      cautions{dependency->cautions},
      pipeline{std::move(settings), dependency->pipeline, apart},
      salt_{salt_for(options)} {}

std::uint64_t PolicyState::draw_shared_seed() {
  const std::uint64_t seed = salt_ + draws_.fetch_add(1, std::memory_order_relaxed);
  return options.seed ? seed : own_draws = Random{seed}.bits();
}

}  // namespace ballast::detail

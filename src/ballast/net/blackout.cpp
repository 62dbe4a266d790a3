#include "ballast/net/blackout.hpp"

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

namespace ballast::net {
namespace {

std::mutex blackouts_mutex;
std::vector<const Blackout*> blackouts;

}  // namespace

Blackout::Blackout(std::string name, std::function<void()> on_lookup)
    : name_{std::move(name)}, on_lookup_{std::move(on_lookup)} {
  const std::scoped_lock lock{blackouts_mutex};
  blackouts.push_back(this);
}

Blackout::~Blackout() {
  const std::scoped_lock lock{blackouts_mutex};
  std::erase(blackouts, this);
}

bool Blackout::spoils(const std::string& name) {
  const std::scoped_lock lock{blackouts_mutex};
  const auto found = std::ranges::find(blackouts, name, &Blackout::name_);
  if (found != blackouts.end()) (*found)->on_lookup_();
  return found != blackouts.end();
}

}  // namespace ballast::net

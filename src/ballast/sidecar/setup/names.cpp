#include "ballast/sidecar/setup/names.hpp"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "ballast/config/address.hpp"
#include "ballast/sidecar/log.hpp"

namespace ballast::sidecar {
namespace {

using namespace std::chrono_literals;

bool is_one_machine(const std::vector<std::string>& addresses) {
  return addresses.size() == 1 ||
         (addresses.size() == 2 && addresses[0].contains(':') != addresses[1].contains(':'));
}

}  // namespace

Names::Names(net::Loop& loop, net::Watcher& on_change)
    : loop_{loop}, on_change_{on_change}, timer_{loop, *this} {}

void Names::follow(const config::File& file) {
  std::set<std::string> wanted;
  for (const config::Dependency* dependency : all_dependencies(file)) {
    for (const config::Address& endpoint : dependency->endpoints) {
      if (endpoint.path.empty() && !config::canonical_ip(endpoint.host)) wanted.insert(endpoint.host);
    }
  }
  std::erase_if(names_, [&](const auto& known) { return !wanted.contains(known.first); });
  for (const std::string& name : wanted) names_.try_emplace(name, loop_, name);
  timer_.set(loop_.now());
}

std::span<const std::string> Names::addresses_of(const std::string& name) const {
  const auto found = names_.find(name);
  if (found == names_.end() || found->second.stands_for_itself) return {};
  return found->second.addresses;
}

/// Looking at them all from a timer, and not at each answer, makes one change of a burst of them.
void Names::wake() {
  bool changed = false;
  bool awaits_answers = false;
  for (auto& [text, name] : names_) {
    std::vector<std::string> found = net::spelled_out(name.host.addresses());
    awaits_answers |= name.host.is_looking_up();
    if (found == name.addresses) continue;
    name.stands_for_itself = name.addresses.empty() && is_one_machine(found);
    name.addresses = std::move(found);
    if (name.stands_for_itself) continue;
    log_info(fmt::format("{} is now at {}", text, fmt::join(name.addresses, ", ")));
    changed = true;
  }
  if (!names_.empty()) timer_.set(after(loop_.now(), awaits_answers ? 100ms : 1s));
  if (changed) on_change_.wake();
}

}  // namespace ballast::sidecar

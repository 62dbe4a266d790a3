#include "ballast/sidecar/faults/hazards.hpp"

#include <algorithm>
#include <cmath>

namespace ballast::sidecar::faults {

void Hazards::set(std::vector<Hazard> hazards) {
  const std::scoped_lock lock{mutex_};
  hazards_ = std::move(hazards);
  any_ = !hazards_.empty();
}

std::shared_ptr<Injected> Hazards::draw(std::size_t endpoint, bool reads, Random random, Instant now) {
  using Requests = config::Fault::Requests;
  const Requests spared = reads ? Requests::writes : Requests::reads;
  const std::scoped_lock lock{mutex_};
  for (const auto& [injected, covers] : hazards_) {
    const config::Fault& fault = injected->fault;
    if (covers.at(endpoint) && fault.requests != spared && injected->holds(now) &&
        random.fraction() < fault.share)
      return injected;
  }
  return nullptr;
}

std::shared_ptr<Injected> Hazards::failing_check(std::size_t endpoint, bool only_connects, Duration timeout,
                                                 Instant now) {
  using Kind = config::Fault::Kind;
  const auto fails = [&](const config::Fault& fault) {
    if (fault.share < 1 || fault.requests != config::Fault::Requests::all) return false;
    if (only_connects) return fault.kind >= Kind::refused;
    return fault.kind == Kind::delay ? fault.by >= timeout : fault.kind != Kind::slow_body;
  };
  const std::scoped_lock lock{mutex_};
  for (const auto& [injected, covers] : hazards_) {
    if (covers.at(endpoint) && injected->holds(now) && fails(injected->fault)) return injected;
  }
  return nullptr;
}

std::vector<bool> coverage(const config::Fault& fault, std::size_t endpoints,
                           const std::vector<std::string>& zones) {
  std::vector<std::size_t> candidates;
  for (std::size_t index = 0; index < endpoints; ++index) {
    if (fault.zone.empty() || (index < zones.size() && zones[index] == fault.zone))
      candidates.push_back(index);
  }
  const auto share =
      static_cast<std::size_t>(std::lround(fault.endpoints * static_cast<double>(candidates.size())));
  candidates.resize(std::min(candidates.size(), std::max<std::size_t>(share, 1)));
  std::vector<bool> covers(endpoints);
  for (const std::size_t index : candidates) covers[index] = true;
  return covers;
}

}  // namespace ballast::sidecar::faults

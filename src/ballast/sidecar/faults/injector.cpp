#include "ballast/sidecar/faults/injector.hpp"

#include <csignal>

#include <fmt/format.h>

#include "ballast/sidecar/faults/targets.hpp"
#include "ballast/sidecar/faults/wall_clock.hpp"
#include "ballast/sidecar/log.hpp"

namespace ballast::sidecar::faults {

void Injector::follow(std::shared_ptr<const Generation> generation) {
  if (!generation->file().allow_faults) lift("the file no longer allows faults");
  generation_ = std::move(generation);
  aim();
}

std::optional<Injector::Refusal> Injector::vet(const Order& order) const {
  const config::File& file = generation_->file();
  for (const config::Fault& fault : order.faults) {
    if (!fault.sidecar.empty() && fault.sidecar != file.service) {
      return {{.status = 409,
               .why = fmt::format("this sidecar is for {}, not for {}", config::shown(file.service),
                                  config::shown(fault.sidecar))}};
    }
    if (!file.allow_faults) {
      return {
          {.status = 403, .why = "this sidecar injects no faults unless its file has `allow_faults: on`"}};
    }
    if (auto lack = lack_of_target(fault, *generation_, supervision_))
      return {{.status = 422, .why = std::move(*lack)}};
  }
  if (!injected_.empty() && !order.drill.empty() && order.drill != drill_)
    return {{.status = 409, .why = "the drill " + config::shown(drill_) + " is running; wait for its end"}};
  return std::nullopt;
}

std::optional<Injector::Refusal> Injector::carry_out(const Order& order, std::string_view author,
                                                     Instant now) {
  if (now >= until_) wake();
  if (auto refusal = vet(order); refusal || order.dry_run) return refusal;
  if (order.drill.empty()) {
    lift(fmt::format("{} ordered all faults lifted", author));
    return std::nullopt;
  }
  if (order.drill != drill_ || order.serial > serial_) {
    lift(order.faults.empty() ? "the drill lifted it" : "the drill went on to other faults");
    drill_ = order.drill;
    serial_ = order.serial;
    for (const config::Fault& fault : order.faults) {
      log_warning(fmt::format("injecting a fault for the drill {} from {}: {}", config::shown(drill_), author,
                              to_string(fault)));
      begin(injected_.emplace_back(std::make_shared<Injected>(fault)));
    }
    aim();
  } else if (order.serial < serial_) {
    return {{.status = 409, .why = "a later order has arrived"}};
  } else if (injected_.empty() && !order.faults.empty()) {
    return {{.status = 409, .why = "the fault has ended, since " + ending_}};
  }
  if (!injected_.empty()) renew(after(now, order.lease));
  return std::nullopt;
}

void Injector::begin(const std::shared_ptr<Injected>& injected) {
  using enum config::Fault::Kind;
  const config::Fault& fault = injected->fault;
  bool has_hit = fault.kind == store_outage;
  if (!fault.child.empty())
    has_hit = supervision_->signal(fault.child, fault.kind == pause ? SIGSTOP : SIGKILL);
  if (fault.kind == clock_step) has_hit = step_wall_clock(fault.by);
  if (has_hit) ++injected->hits;
  if (fault.kind != dns_failure) return;
  for (const std::string& name : host_names(generation_->file(), fault.dependency))
    blackouts_.emplace_back(name, [injected] { ++injected->hits; });
}

void Injector::renew(Instant until) {
  timer_.set(until_ = until);
  for (const auto& injected : injected_) {
    injected->until = until;
    if (injected->fault.kind == config::Fault::Kind::store_outage) durables_->store().cut_off_until(until);
  }
}

void Injector::lift(std::string_view why) {
  using enum config::Fault::Kind;
  if (injected_.empty()) return;
  renew(Instant::min());
  timer_.set(until_ = never);
  blackouts_.clear();
  for (const auto& injected : std::exchange(injected_, {})) {
    const config::Fault& fault = injected->fault;
    if (fault.kind == pause) supervision_->signal(fault.child, SIGCONT);
    if (fault.kind == clock_step) step_wall_clock({});
    log_info(fmt::format("a fault has ended, since {}: {} (hits: {})", why, to_string(fault),
                         injected->hits.load()));
  }
  ending_ = why;
  aim();
}

void Injector::aim() {
  for (Dependency& dependency : generation_->each_dependency()) {
    const config::Dependency& config = dependency.config();
    std::vector<Hazards::Hazard> hazards;
    for (const auto& injected : injected_) {
      const config::Fault& fault = injected->fault;
      if (!fault.hits_attempts() || fault.dependency != config.name) continue;
      hazards.push_back({.injected = injected,
                         .covers = coverage(fault, dependency.targets().size(), config.rules.policy.zones)});
    }
    dependency.hazards().set(std::move(hazards));
  }
}

}  // namespace ballast::sidecar::faults

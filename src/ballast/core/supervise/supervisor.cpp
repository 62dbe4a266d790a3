#include "ballast/core/supervise/supervisor.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace ballast {

Supervisor::Supervisor(const ChildSettings& tree) {
  if (tree.children.empty()) refuse({{.key = "children", .message = "must not be empty"}});
  add(tree, root);
  fates_.resize(nodes_.size());
  start(root);
}

Supervisor::Id Supervisor::add(const ChildSettings& settings, Id parent) {
  refuse(flaws_in(settings.rules));
  const Id id = nodes_.size();
  nodes_.push_back(
      {.name = settings.name, .restart = settings.restart, .rules = settings.rules, .parent = parent});
  for (const ChildSettings& child : settings.children) {
    const Id added = add(child, id);
    nodes_[id].children.push_back(added);
  }
  return id;
}

std::optional<Supervisor::Action> Supervisor::next(Instant now) {
  // One step at a time, so that each rests on all that the driver has reported.
  while (actions_.empty()) {
    next_wake_ = never;
    const auto changes = [&](Id id) { return step(id, now); };
    if (std::ranges::none_of(std::views::iota(root, nodes_.size()), changes)) return std::nullopt;
  }
  const Action action = actions_.front();
  actions_.pop_front();
  return action;
}

void Supervisor::started(Id worker, Health health) {
  if (nodes_.at(worker).state == ChildState::starting) nodes_[worker].state = ChildState::running;
  if (nodes_[worker].state == ChildState::running && health == Health::proven) vouch_for(worker);
}

void Supervisor::ended(Id worker, End end, Instant now) {
  Node& node = nodes_.at(worker);
  if (!node.is_alive()) return;
  // One that does its work and goes may never meet its first liveness probe.
  if (node.state == ChildState::running && end == End::clean) vouch_for(worker);
  node.state = ChildState::stopped;
  if (worker == root) return;
  std::erase_if(actions_, [&](const Action& action) {
    return action.node == worker && action.kind == Action::Kind::stop;
  });

  Fate& fate = fates_[worker];
  const bool recalled = std::exchange(fate.recalled, false);
  const bool failed = std::exchange(fate.failed, false) || (end == End::failed && !recalled);
  lost_a_child_ |= failed && node.restart == Restart::temporary;
  Node& parent = nodes_[node.parent];
  if (parent.state == ChildState::stopping) return;
  if (node.restart == Restart::temporary || (node.restart == Restart::transient && !failed && !recalled)) {
    node.state = ChildState::finished;
    vouch_for(worker);
  } else if (recalled) {
    node.state = ChildState::waiting;
  } else if (const auto gap = fates_[node.parent].intensity.admit(parent.rules, worker, now)) {
    restart(worker, *gap, now);
  } else {
    actions_.push_back({.kind = Action::Kind::gave_up, .node = node.parent, .culprit = worker});
    fates_[node.parent].failed = true;
    wind_up(node.parent);
  }
}

void Supervisor::condemn(Id worker) {
  if (!nodes_.at(worker).is_alive() || nodes_[worker].state == ChildState::stopping) return;
  fates_[worker].failed = true;
  wind_up(worker);
}

void Supervisor::stop() {
  if (nodes_[root].is_alive()) wind_up(root);
}

bool Supervisor::has_finished(Id id) const {
  return id != root && (nodes_.at(id).state == ChildState::finished || has_finished(nodes_[id].parent));
}

bool Supervisor::is_over() const {
  return std::ranges::none_of(nodes_, [](const Node& node) {
    if (node.state == ChildState::waiting || node.state == ChildState::stopping) return true;
    return node.children.empty() && node.is_alive();
  });
}

void Supervisor::start(Id id) {
  Node& node = nodes_[id];
  node.state = ChildState::starting;
  ++node.starts;
  fates_[id] = {};
  if (node.children.empty()) actions_.push_back({.kind = Action::Kind::start, .node = id});
  for (const Id child : node.children) {
    nodes_[child].state = ChildState::waiting;
    fates_[child] = {};
  }
}

void Supervisor::vouch_for(Id id) {
  if (std::exchange(fates_[id].was_healthy, true) || id == root) return;
  const Id parent = nodes_[id].parent;
  fates_[parent].intensity.release(id);
  if (std::ranges::all_of(nodes_[parent].children, [this](Id child) { return has_been_healthy(child); }))
    vouch_for(parent);
}

void Supervisor::wind_up(Id id) {
  Node& node = nodes_[id];
  node.state = ChildState::stopping;
  if (node.children.empty()) actions_.push_back({.kind = Action::Kind::stop, .node = id});
  for (const Id child : node.children) {
    fates_[child].recalled = nodes_[child].is_alive();
    if (nodes_[child].state == ChildState::waiting) nodes_[child].state = ChildState::stopped;
  }
}

void Supervisor::restart(Id culprit, Duration gap, Instant now) {
  actions_.push_back({.kind = Action::Kind::restart_planned, .node = culprit, .gap = gap});
  const Node& parent = nodes_[nodes_[culprit].parent];
  const Strategy strategy = parent.rules.strategy;
  for (const Id id : parent.children) {
    if (id != culprit && strategy != Strategy::one_for_all &&
        (strategy != Strategy::rest_for_one || id < culprit)) {
      continue;
    }
    Node& child = nodes_[id];
    fates_[id].not_before = std::max(fates_[id].not_before, after(now, gap));
    if (child.is_alive()) {
      fates_[id].recalled = true;
    } else if (child.restart != Restart::temporary) {
      child.state = ChildState::waiting;
    }
  }
}

bool Supervisor::step(Id supervisor, Instant now) {
  const Node& node = nodes_[supervisor];
  if (node.children.empty() || !node.is_alive()) return false;
  for (const Id child : node.children | std::views::reverse) {
    if (!fates_[child].recalled) continue;
    if (nodes_[child].state == ChildState::stopping) return false;
    wind_up(child);
    return true;
  }
  if (node.state != ChildState::stopping) return start_next_child(supervisor, now);
  ended(supervisor, End::clean, now);
  return true;
}

bool Supervisor::start_next_child(Id supervisor, Instant now) {
  Node& node = nodes_[supervisor];
  const bool in_order = node.state == ChildState::starting || node.rules.strategy != Strategy::one_for_one;
  for (const Id child : node.children) {
    const ChildState state = nodes_[child].state;
    if (state == ChildState::waiting) {
      if (now >= fates_[child].not_before) {
        start(child);
        return true;
      }
      next_wake_ = std::min(next_wake_, fates_[child].not_before);
    }
    if (in_order && state != ChildState::running && state != ChildState::finished) return false;
  }
  return std::exchange(node.state, ChildState::running) != ChildState::running;
}

}  // namespace ballast

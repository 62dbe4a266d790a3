#include "ballast/sidecar/supervise/supervision.hpp"

#include <algorithm>
#include <csignal>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "ballast/process/descendants.hpp"
#include "ballast/sidecar/log.hpp"
#include "ballast/sidecar/supervise/environment.hpp"

namespace ballast::sidecar {
namespace {

ChildSettings settings_of(const config::Child& child) {
  ChildSettings settings{.name = child.name, .restart = child.restart, .rules = child.rules};
  for (const config::Child& below : child.children) settings.children.push_back(settings_of(below));
  return settings;
}

std::string as_in_a_file(Duration span) {
  const double seconds = in_seconds(span);
  return seconds < 1 ? fmt::format("{:g}ms", seconds * 1000) : fmt::format("{:g}s", seconds);
}

std::string why_it_gave_up(const Supervisor& supervisor, const Supervisor::Action& action) {
  const Supervisor::Node& node = supervisor.nodes()[action.node];
  const std::uint32_t most = node.rules.max_restarts;
  return fmt::format("{}: giving up, since restarting {} would exceed the limit of {} restart{}{}", node.name,
                     supervisor.nodes()[action.culprit].name, most, most == 1 ? "" : "s",
                     supervisor.has_been_healthy(action.culprit)
                         ? " within " + as_in_a_file(node.rules.within)
                         : ", and its last run was never healthy");
}

}  // namespace

Supervision::Forwarder::Forwarder(Supervision& supervision, int number)
    : on_signal{[&supervision, number] {
        for (const auto& [id, child] : supervision.children_) child.forward(number);
      }},
      signal{supervision.nursery_.loop, number, on_signal} {}

Supervision::Supervision(net::Loop& loop, const config::File& file, rlim_t most_descriptors,
                         net::Watcher& on_over)
    : tree_{*file.supervise},
      on_over_{on_over},
      reaper_{loop},
      nursery_{.loop = loop, .reaper = reaper_, .environment = environment_for_children(file)},
      supervisor_{settings_of(tree_)},
      timer_{loop, *this} {
  process::require_proc();
  Supervisor::Id next_id = Supervisor::root;
  adopt(tree_, next_id, most_descriptors);
  // Also those that no child wants, which would otherwise end this process.
  for (const int number : {SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGWINCH})
    forwarders_.emplace_back(*this, number);
  timer_.set(loop.now());
}

void Supervision::adopt(const config::Child& child, Supervisor::Id& next_id, rlim_t most_descriptors) {
  const Supervisor::Id id = next_id++;
  if (child.children.empty())
    children_.try_emplace(id, nursery_, child, most_descriptors, static_cast<net::Watcher&>(*this));
  for (const config::Child& below : child.children) adopt(below, next_id, most_descriptors);
}

void Supervision::follow(const Generation& generation) {
  std::vector<const Child*> children;
  children.reserve(children_.size());
  for (const auto& [id, child] : children_) children.push_back(&child);
  posts_ = {generation, children, nursery_.loop.now()};
}

void Supervision::stop() {
  supervisor_.stop();
  timer_.set(nursery_.loop.now());
}

bool Supervision::signal(std::string_view child, int number) const {
  return std::ranges::any_of(children_, [&](const auto& entry) {
    return entry.second.config().name == child && entry.second.signal(number);
  });
}

void Supervision::wake() {
  net::Loop& loop = nursery_.loop;
  for (auto& [id, child] : children_) take_news(id, child);
  while (const auto action = supervisor_.next(loop.now())) perform(*action);
  posts_.publish(loop.now());
  timer_.set(supervisor_.next_wake());
  if (supervisor_.is_over() && !std::exchange(is_over_, true)) on_over_.wake();
}

void Supervision::take_news(Supervisor::Id id, Child& child) {
  using Health = Supervisor::Health;
  if (child.has_started())
    supervisor_.started(id, child.has_been_healthy() ? Health::proven : Health::unproven);
  if (child.is_condemned()) supervisor_.condemn(id);
  const std::optional<process::Ending> ending = child.take_ending();
  if (!ending) return;
  supervisor_.ended(id, ending->is_clean() ? Supervisor::End::clean : Supervisor::End::failed,
                    nursery_.loop.now());
  if (supervisor_.has_finished(id)) log_info(child.config().name + ": has finished, and is not restarted");
}

void Supervision::perform(const Supervisor::Action& action) {
  using Kind = Supervisor::Action::Kind;
  const Supervisor::Node& node = supervisor_.nodes()[action.node];
  switch (action.kind) {
    case Kind::start: return children_.at(action.node).start();
    case Kind::stop: return children_.at(action.node).stop();
    case Kind::restart_planned:
      return log_info(fmt::format("{}: restarting in {}", node.name, as_in_a_file(action.gap)));
    case Kind::gave_up: return log_warning(why_it_gave_up(supervisor_, action));
  }
}

bool Supervision::is_ready() const {
  const ChildState root = supervisor_.nodes()[Supervisor::root].state;
  if (root != ChildState::starting && root != ChildState::running) return false;
  return posts_.is_inbound_ready() && std::ranges::all_of(children_, [this](const auto& entry) {
           const auto& [id, child] = entry;
           return child.is_ready() || supervisor_.has_finished(id) || posts_.has(child);
         });
}

Duration Supervision::grace() const {
  Instant end{};
  for (const auto& [id, child] : children_) end = after(end, child.config().stop_grace);
  return end.time_since_epoch();
}

std::vector<ChildView> Supervision::view() const {
  const auto nodes = supervisor_.nodes();
  std::vector<ChildView> views;
  for (Supervisor::Id id = Supervisor::root + 1; id < nodes.size(); ++id) {
    const Supervisor::Node& node = nodes[id];
    views.push_back({.name = node.name,
                     .supervisor = node.parent != Supervisor::root ? nodes[node.parent].name : "",
                     .state = node.state,
                     .restarts = node.restarts(),
                     .ready = node.state == ChildState::running});
    if (!node.children.empty()) continue;
    const Child& child = children_.at(id);
    ChildView& view = views.back();
    view.ready = child.is_ready();
    view.pid = child.id();
    view.last_ending = child.last_ending();
    view.last_failed_probe = child.last_failed_probe();
  }
  return views;
}

}  // namespace ballast::sidecar

#include "ballast/sidecar/sidecar.hpp"

#include <stdexcept>

#include <fmt/format.h>

#include "ballast/sidecar/log.hpp"
#include "ballast/sidecar/seed.hpp"

namespace ballast::sidecar {
namespace {

/// Several sidecars on one host must be able to start without each naming an admin port.
Sockets open_admin(const config::File& file, Predecessors& predecessors) {
  if (!file.admin) return {};
  try {
    return listen_for("admin", *file.admin, &predecessors);
  } catch (const std::runtime_error& error) {
    if (file.admin_named) throw;
    log_warning(fmt::format("{}; going on without it. Set `admin` to a free address", error.what()));
    return {};
  }
}

admin::Guard guard_for(std::span<const net::Descriptor> sockets, const config::File& file) {
  if (sockets.empty()) return {{}, {}, {}};
  admin::Guard guard{sockets, file.admin->host, admin::token_from_environment()};
  if (guard.refuses_all_changes()) {
    log_warning(fmt::format("admin: other hosts can reach it and {} is not set, so it takes no orders",
                            admin::token_variable));
  }
  return guard;
}

}  // namespace

Sidecar::Sidecar(net::Loop& loop, std::string path, config::File file, rlim_t childrens_descriptors)
    : loop_{loop},
      path_{std::move(path)},
      patience_{.head = file.head_timeout, .keep_alive = file.keep_alive},
      tickets_{fresh_seed()} {
  watch_.watch({path_});
  watch_.add(watched_files(file));
  const auto plan = std::make_shared<const Plan>(std::move(file));
  const config::File& first = plan->file;
  if (first.store) durables_ = std::make_unique<Durables>(first);
  if (first.access_log) access_log_ = std::make_unique<AccessLog>(*first.access_log);
  if (first.supervise)
    overview_.supervision = &supervision_.emplace(loop_, first, childrens_descriptors, on_children_over_);
  overview_.access_log = access_log_.get();
  overview_.durables = durables_.get();
  overview_.injector = &injector_.emplace(loop_, durables_.get(), overview_.supervision);
  overview_.threads = first.threads.value_or(uv_available_parallelism());
  overview_.started = loop_.read_clock();

  // Every socket is bound before any is served, so whoever sees /ready can call. The admin port comes last,
  // because its default yields to any address that the file names.
  Predecessors& predecessors = predecessors_.emplace(lineage_of(first));
  // Two sets of children would want the same ports and files, so whoever supervises neither borrows nor
  // lends.
  if (supervision_) predecessors.keep_lenders();
  std::map<std::string, Sockets> opened = open_new_doors(*plan, &predecessors);
  predecessors.keep_lenders();
  if (first.members.is_on())
    overview_.membership = &membership_.emplace(loop_, plan, overview_, predecessors, on_endpoints_change_);
  open_ports(first, predecessors);
  crew_.emplace(overview_.threads, patience_, access_log_.get());
  apply(plan, std::move(opened));
}

Sidecar::~Sidecar() = default;

std::map<std::string, Sockets> Sidecar::open_new_doors(const Plan& plan, Predecessors* predecessors) const {
  std::map<std::string, Sockets> opened;
  for (const auto& [address, door] : plan.doors) {
    if (!overview_.generation || !overview_.generation->plan->doors.contains(address))
      opened[address] = listen_for(door.purpose, door.address, predecessors);
  }
  return opened;
}

void Sidecar::open_ports(const config::File& file, Predecessors& predecessors) {
  if (file.probe) {
    Sockets sockets = listen_for("probe", *file.probe, &predecessors);
    sockets_[to_string(*file.probe)] = numbers_of(sockets);
    probe_.emplace(loop_, std::move(sockets), patience_, overview_);
  }
  Sockets sockets = open_admin(file, predecessors);
  if (!sockets.empty()) sockets_[to_string(*file.admin)] = numbers_of(sockets);
  admin::Guard guard = guard_for(sockets, file);
  admin_.emplace(loop_, std::move(sockets), patience_, overview_, std::move(guard));
}

void Sidecar::apply(std::shared_ptr<const Plan> plan, std::map<std::string, Sockets> opened) {
  if (drain_) return;
  const std::shared_ptr<const Generation> earlier = overview_.generation;
  if (earlier) {
    std::erase_if(sockets_, [&](const auto& open) {
      return earlier->plan->doors.contains(open.first) && !plan->doors.contains(open.first);
    });
  }
  for (const auto& [address, sockets] : opened) sockets_[address] = numbers_of(sockets);
  if (!earlier || plan != earlier->plan) {
    names_.follow(plan->file);
    if (membership_) membership_->follow(plan);
  }

  const Commons commons{.service = plan->file.service,
                        .decisions = decisions_,
                        .tickets = &tickets_,
                        .durables = durables_.get()};
  const Services services = membership_ ? membership_->services() : Services{};
  overview_.generation = std::make_shared<const Generation>(std::move(plan), names_, services, commons,
                                                            earlier.get(), loop_.read_clock());
  switchboard_.follow(*overview_.generation);
  injector_->follow(overview_.generation);
  health_checks_.follow(*overview_.generation);
  if (supervision_) supervision_->follow(*overview_.generation);
  unserved_doors_.merge(opened);
  std::erase_if(unserved_doors_,
                [this](const auto& door) { return !overview_.generation->plan->doors.contains(door.first); });
  if (!membership_ || !membership_->is_joining()) {
    serve_doors();
    if (predecessors_) std::exchange(predecessors_, {})->relieve();
  }

  const auto extras = [this](std::string_view what) {
    return membership_ ? membership_->lend(what) : Sockets{};
  };
  if (std::string lineage = lineage_of(overview_.file()); lineage != lineage_ && !supervision_)
    lender_.emplace(loop_, lineage_ = std::move(lineage), sockets_, extras, on_relieved_);
}

void Sidecar::serve_doors() { crew_->apply(overview_.generation, std::exchange(unserved_doors_, {})); }

void Sidecar::reload() {
  if (drain_) return;
  ReloadCounts& reloads = overview_.reloads;
  watch_.watch({path_});
  try {
    auto file = reread(path_, *overview_.generation);
    watch_.add(watched_files(file ? *file : overview_.file()));
    if (!file) throw std::runtime_error{file.error()};
    auto plan = std::make_shared<const Plan>(std::move(*file));
    if (durables_) durables_->prepare_for(plan->file);
    auto opened = open_new_doors(*plan, nullptr);
    apply(std::move(plan), std::move(opened));
    ++reloads.applied;
    reloads.problem.clear();
    log_info("reloaded " + path_);
  } catch (const std::runtime_error& error) {
    ++reloads.refused;
    reloads.problem = error.what();
    for (std::string_view lines = reloads.problem; !lines.empty();) log_warning(pop_member(lines, '\n'));
    log_warning("the file was not reloaded, and the last good one stays in force");
  }
}

void Sidecar::stop(bool with_delay) {
  if (overview_.stopping) return loop_.stop();
  overview_.stopping = true;
  if (membership_) membership_->leave();
  if (drain_) return;
  const config::File& file = overview_.file();
  const bool may_have_callers =
      !overview_.generation->dependencies.empty() || file.lines.contains("drain.delay");
  const Duration delay = with_delay && may_have_callers ? file.drain.delay : Duration::zero();
  log_info(delay == Duration::zero() ? "stopping; a second signal stops at once"
                                     : "stopping after `drain.delay`, once calls have finished and the "
                                       "service has made none for as long; "
                                       "a second signal stops at once");
  begin_drain(delay);
}

void Sidecar::begin_drain(Duration delay) {
  // It has not begun to serve, so it has relieved nobody.
  if (std::exchange(predecessors_, {})) serve_doors();
  drain_.emplace(loop_, *crew_, overview_.generation, sockets_, delay,
                 supervision_ ? &*supervision_ : nullptr);
}

void Sidecar::outlive_children() {
  const bool is_idle = overview_.generation->dependencies.empty() && !overview_.stopping;
  if (!supervision_->has_given_up() && !is_idle) return;
  failed_ = supervision_->has_failed();
  if (!overview_.stopping) stop(false);
}

void Sidecar::hand_over() {
  log_info("a new process has taken over; stopping once the calls in flight have finished");
  lender_.reset();
  if (membership_) membership_->stand_down();
  for (auto* port : {&probe_, &admin_}) {
    if (*port) (*port)->stop_listening();
  }
  if (!drain_) begin_drain(Duration::zero());
  drain_->hurry();
}

}  // namespace ballast::sidecar

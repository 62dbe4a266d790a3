#include "ballast/sidecar/once/durables.hpp"

#include <algorithm>
#include <set>

#include "ballast/durable/keys/records.hpp"
#include "ballast/durable/queue/records.hpp"
#include "ballast/durable/sweeper.hpp"
#include "ballast/sidecar/dependency.hpp"
#include "ballast/sidecar/log.hpp"

namespace ballast::sidecar {
namespace {

using namespace std::chrono_literals;

void log_store_change(const durable::Failure* failure) {
  if (failure != nullptr) return log_warning("the store is failing: " + failure->message);
  log_info("the store works again");
}

std::vector<const config::Idempotency*> key_rules_in(const config::File& file) {
  std::vector<const config::Idempotency*> all;
  for (const config::Dependency* dependency : all_dependencies(file)) {
    all.push_back(&dependency->rules.idempotency);
    for (const config::Route& route : dependency->routes) all.push_back(&route.rules.idempotency);
  }
  std::erase_if(all, [](const config::Idempotency* rules) { return !rules->enabled; });
  return all;
}

bool guards_anything(const config::Dependency* dependency) {
  const auto guards = [](const auto& level) { return !first_guard(level.rules).empty(); };
  return guards(*dependency) || std::ranges::any_of(dependency->routes, guards);
}

void warn_of_stranded_requests(durable::Store& store, const config::File& file) {
  std::set<std::string> delivered;
  for (const config::Dependency* one : all_dependencies(file)) {
    if (has_queue(*one)) delivered.insert(name_in_store(file.service, one->name));
  }
  store.submit(
      sql::Access::read,
      [service = file.service](sql::Connection& connection) {
        return durable::list_entries(connection, {.state = durable::EntryState::waiting, .service = service},
                                     1000);
      },
      [known = std::move(delivered)](const auto& waiting) mutable {
        for (const durable::Entry& entry : waiting.value_or(std::vector<durable::Entry>{})) {
          if (known.insert(entry.queue).second) {
            log_warning(
                entry.queue +
                " has queued requests, and no `queue` in this file delivers them; see `ballast queue list`");
          }
        }
      });
}

}  // namespace

Durables::Durables(const config::File& file)
    : service_{file.service}, store_{*file.store, {.on_change = log_store_change}} {
  Duration interval = 10s;
  for (const config::Idempotency* rules : key_rules_in(file))
    interval = std::clamp<Duration>(rules->ttl, 200ms, interval);
  durable::keep_swept(store_, interval);
  prepare_for(file);
  warn_of_stranded_requests(store_, file);
}

void Durables::prepare_for(const config::File& file) {
  if (!has_queue(file) && std::ranges::none_of(all_dependencies(file), guards_anything)) {
    log_warning(
        "`store` is set, but nothing uses it. Keys need `idempotency`, which is not `idempotent`, and "
        "`inbound` takes nothing from `defaults`");
  }
  for (const config::Idempotency* rules : key_rules_in(file)) {
    if (rules->on_store_failure == config::Idempotency::OnStoreFailure::open && !log_)
      log_.emplace(file.reconciliation_log);
    if (!std::exchange(counts_unknown_keys_, true)) count_unknown_keys(1ms);
  }
}

StoreView Durables::view() const {
  const std::int64_t unknown = unknown_keys_;
  return {.name = store_.name(),
          .status = store_.status(),
          .unknown_keys = unknown < 0 ? std::nullopt : std::optional{unknown}};
}

void Durables::count_unknown_keys(Duration delay) {
  store_.submit(
      sql::Access::read,
      [this](sql::Connection& connection) { return durable::count_unknown_keys(connection, service_); },
      [this](const auto& count) {
        if (count && std::max<std::int64_t>(unknown_keys_.exchange(*count), 0) < *count) {
          log_warning("keys whose outcome is unknown: " + std::to_string(*count) +
                      "; see `ballast keys list`");
        }
        count_unknown_keys(5s);
      },
      delay);
}

}  // namespace ballast::sidecar

#include "ballast/config/guards.hpp"

#include <algorithm>
#include <map>

#include "ballast/config/http.hpp"
#include "ballast/config/kinds.hpp"
#include "ballast/config/locations.hpp"
#include "ballast/config/stages.hpp"
#include "ballast/config/values.hpp"

namespace ballast::config {

Table<Idempotency> idempotency_keys() {
  using S = Idempotency;
  const auto span = positive_duration();
  const auto scope = or_off(compound("header", read_scope), std::string{});
  const auto credentials = list_of("header names", scalar("header name", parse_request_header));
  const auto in_progress =
      one_of<S::InProgress>({{"reject", S::InProgress::reject}, {"wait", S::InProgress::wait}});
  const auto on_unknown =
      one_of<S::OnUnknown>({{"refuse", S::OnUnknown::refuse}, {"rerun", S::OnUnknown::rerun}});
  const auto on_failure =
      one_of<S::OnStoreFailure>({{"closed", S::OnStoreFailure::closed}, {"open", S::OnStoreFailure::open}});
  const auto statuses = list_of("statuses", scalar("status", parse_failure_status));
  const auto size = only_if(
      scalar("size", parse_size), [](std::size_t bytes) { return bytes <= 64 * mebibyte; },
      "must be at most 64MiB, since bodies are held in memory");
  return {
      Place::policy,
      {
          {"idempotency", stage(read_stage), &S::enabled, "Runs a write once for each Idempotency-Key."},
          {"idempotency.ttl", span, &S::ttl, "How long a key and its reply are kept."},
          {"idempotency.archive", or_off(span, Duration{}), &S::archive, "How long expired keys are listed."},
          {"idempotency.required", on_or_off(), &S::required, "Whether a write without a key is refused."},
          {"idempotency.scope", scope, &S::scope, "The header that gives each account its own keys."},
          {"idempotency.credentials", credentials, &S::credentials, "The headers that say who is calling."},
          {"idempotency.in_progress", in_progress, &S::in_progress, "What a repeat does during the first."},
          {"idempotency.on_unknown", on_unknown, &S::on_unknown,
           "What a repeat does if the outcome is lost."},
          {"idempotency.on_store_failure", on_failure, &S::on_store_failure,
           "What happens without the store."},
          {"idempotency.not_kept", statuses, &S::not_kept, "The statuses that free a key."},
          {"idempotency.max_body", size, &S::max_body,
           "The largest request body, and the largest kept reply."},
          {"idempotency.run_limit", span, &S::run_limit, "How long a request runs on without its caller."},
      }};
}

Table<Fence> fence_keys() {
  return {
      Place::policy,
      {
          {"fence", stage(read_stage), &Fence::enabled, "Refuses the writes of a lease's former holders."},
          {"fence.lease", scalar("name", parse_name), &Fence::lease, "The lease that writers hold."},
          {"fence.run_limit", positive_duration(), &Fence::run_limit, "How long a write is in flight."},
      }};
}

Table<OneTimeToken> one_time_token_keys() {
  using S = OneTimeToken;
  return {Place::policy,
          {
              {"one_time_token", stage(read_stage), &S::enabled, "Makes each write spend a token."},
              {"one_time_token.ttl", positive_duration(), &S::ttl, "How long a token may be spent."},
          }};
}

void locate_store(const Field& root, const std::filesystem::path& folder, File& file) {
  if (const auto field = root.find("store"); field && field->expect_scalar()) {
    if (auto location =
            parse_store(field->node->text, StoreUse::anything, folder, field->node->hides_password)) {
      file.store = std::move(*location);
    } else {
      field->refuse("cannot be used: " + location.error());
    }
  }
  if (file.reconciliation_log.empty()) {
    file.reconciliation_log = file.service + "-unguarded.jsonl";
    std::ranges::replace(file.reconciliation_log, '/', '-');
  }
  file.reconciliation_log = resolved(file.reconciliation_log, folder);
}

void check_guards(const Rules& rules, const Lines& lines, Report& report) {
  if (rules.fence.enabled && !lines.contains("fence.lease") && lines.at("fence") != unreadable)
    report.add(lines.at("fence"), "`fence` lacks `lease`; name it, as in `fence: {lease: primary}`");
}

void require_store(const File& file, Report& report) {
  if (file.lines.contains("store")) return;
  std::map<int, std::string_view> needs;
  const auto add = [&](const auto& level) {
    if (const auto guard = first_guard(level.rules); !guard.empty())
      needs.emplace(level.lines.find(guard)->second, guard);
    if (queue_in(level.rules) != nullptr) needs.emplace(level.lines.at("fallback"), "queue");
  };
  const auto add_with_routes = [&](const Dependency& dependency) {
    add(dependency);
    std::ranges::for_each(dependency.routes, add);
  };
  if (file.inbound) add_with_routes(*file.inbound);
  std::ranges::for_each(file.dependencies, add_with_routes);
  needs.erase(unreadable);
  if (needs.empty()) return;
  const auto& [line, key] = *needs.begin();
  report.add(line, shown(key) +
                       " needs `store`, which has no default because replicas with a file each would run a "
                       "write once each; at the top level, add `store: sqlite:PATH` for one machine, or "
                       "`store: postgres://USER@HOST/DATABASE` for several");
}

}  // namespace ballast::config

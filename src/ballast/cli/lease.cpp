#include "ballast/cli/lease.hpp"

#include <charconv>
#include <future>
#include <stdexcept>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>

#include "ballast/cli/commands.hpp"
#include "ballast/cli/lease_warden.hpp"
#include "ballast/cli/table.hpp"
#include "ballast/config/quantities.hpp"
#include "ballast/durable/leases/candidate.hpp"

namespace ballast::cli {
namespace {

using durable::LeaseRecord;

/// Says what is wrong with an argument, if anything is.
template <class T>
bool is_usable(std::string_view argument, const config::Parsed<T>& parsed) {
  if (!parsed) complain(fmt::format("{}: {}", argument, parsed.error()));
  return parsed.has_value();
}

/// As a sidecar reads `fence.lease`, so that the two mean the same lease.
config::Parsed<std::string> parse_lease_name(std::string_view text) {
  if (auto flaw = durable::flaw_in_lease_name(text)) return std::unexpected{std::move(*flaw)};
  return config::parse_name(text);
}

config::Parsed<std::int64_t> parse_token(std::string_view text) {
  std::int64_t token = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), token);
  if (error == std::errc{} && end == text.end() && token > 0 && token < durable::last_token) return token;
  return std::unexpected{fmt::format("write a whole number from 1 to {}", durable::last_token - 1)};
}

/// Nothing if the options are wrong, which it has then said.
std::optional<std::string> lease_location(const LeaseOptions& options, IfAbsent if_absent) {
  const auto choice = choose_store(options.store, if_absent, config::StoreUse::leases);
  if (!choice) return std::nullopt;
  const auto store = durable::open_lease_store(choice->location);
  if (store) return choice->location;
  complain("--store: " + store.error().message);
  return std::nullopt;
}

template <class T>
T value_or_throw(durable::Answer<T> answer) {
  if (!answer) throw std::runtime_error{answer.error().message};
  return std::move(*answer);
}

std::unique_ptr<durable::LeaseStore> existing_lease_store(const LeaseOptions& options) {
  const std::optional<std::string> location = lease_location(options, IfAbsent::refuse);
  return location ? value_or_throw(durable::open_lease_store(*location)) : nullptr;
}

std::optional<LeaseRecord> find_lease(durable::LeaseStore& store, const std::string& name) {
  const std::vector<LeaseRecord> records = value_or_throw(store.list(name));
  if (records.empty() || records.front().name != name) return std::nullopt;
  return records.front();
}

boost::json::value lease_document(const LeaseRecord& record) {
  boost::json::object document{{"name", config::visible(record.name)},
                               {"highest_token", record.highest},
                               {"held", record.held.has_value()},
                               {"token", nullptr},
                               {"holder", nullptr},
                               {"seconds_left", nullptr}};
  if (record.held) {
    document["token"] = record.held->token;
    document["holder"] = config::visible(record.held->holder);
    document["seconds_left"] = in_seconds(record.held->time_left);
  }
  return document;
}

std::string lease_table(std::span<const LeaseRecord> records) {
  std::vector<Row> rows{{"LEASE", "HOLDER", "TOKEN", "LEFT", "HIGHEST"}};
  for (const auto& [name, highest, held] : records) {
    rows.push_back({config::visible(name), held ? config::visible(held->holder) : "-",
                    held ? std::to_string(held->token) : "-",
                    held ? fmt::format("{:.1f}s", in_seconds(held->time_left)) : "-",
                    std::to_string(highest)});
  }
  return tabulate(rows, 2);
}

/// The lease is held until the command and all that it started have ended.
int hold_and_run(durable::Candidate candidate, const std::string& location,
                 std::vector<std::string> command) {
  const std::string lease = "the lease " + config::shown(candidate.bid.name);
  Warden warden{std::move(command)};
  std::stop_source giving_up;
  candidate.stop = giving_up.get_token();
  candidate.on_wait = [&](const durable::NoLease& why) {
    complain(fmt::format("waiting for {}: {}", lease, why.message));
  };
  candidate.on_change = [&](const durable::Grant& grant, const durable::Tenure& tenure) {
    warden.allow({.token = grant.token, .until = tenure.stand_down_at(), .grace = tenure.grace()});
  };
  auto acquiring = std::async(std::launch::async, [&] {
    try {
      durable::Candidate::Outcome outcome = candidate.acquire(location);
      if (!outcome) warden.dismiss();
      return outcome;
    } catch (...) {
      warden.dismiss();
      throw;
    }
  });

  const Verdict verdict = warden.wait();
  giving_up.request_stop();
  const durable::Candidate::Outcome holder = acquiring.get();
  if (verdict.kind == Verdict::Kind::dismissed)
    throw std::runtime_error{fmt::format("did not get {}: {}", lease, holder.error().message)};
  if (verdict.kind == Verdict::Kind::warden_died) complain("the process that watched the command was killed");
  if (!holder) return verdict.status;

  if (verdict.kind == Verdict::Kind::cut_short) {
    const std::string why = (*holder)->why_ended();
    complain(fmt::format("lost {}, and stopped the command: {}", lease,
                         why.empty() ? "its renewal came late" : why));
  }
  if (const auto released = (*holder)->release(); !released)
    complain(fmt::format("{} is left to expire: {}", lease, released.error().message));
  return verdict.status;
}

}  // namespace

int run_under_lease(const LeaseOptions& options) {
  if (options.command.empty()) {
    complain("write `ballast lease run NAME --store URL -- COMMAND`");
    return exit_misuse;
  }
  const auto name = parse_lease_name(options.name);
  const auto ttl = config::parse_duration(options.ttl);
  const auto wait = options.wait ? config::parse_duration(*options.wait) : forever;
  if (!is_usable("NAME", name) || !is_usable("--ttl", ttl) || !is_usable("--wait", wait) ||
      !is_usable("--holder", config::parse_line(options.holder))) {
    return exit_misuse;
  }
  const durable::Candidate candidate{.bid = {.name = *name, .ttl = *ttl, .holder = options.holder},
                                     .deadline = after(std::chrono::steady_clock::now(), *wait)};
  if (const auto flaw = flaw_in(candidate.bid)) {
    complain(*flaw);
    return exit_misuse;
  }
  const auto location = lease_location(options, IfAbsent::create);
  return location ? hold_and_run(candidate, *location, options.command) : exit_misuse;
}

int list_leases(const LeaseOptions& options) {
  const auto store = existing_lease_store(options);
  if (!store) return exit_misuse;
  const std::vector<LeaseRecord> records = value_or_throw(store->list(options.name));
  if (options.json) {
    boost::json::array leases;
    for (const LeaseRecord& record : records) leases.push_back(lease_document(record));
    print(boost::json::serialize(boost::json::object{{"leases", leases}}) + "\n");
  } else {
    print(records.empty() ? "No leases.\n" : lease_table(records));
  }
  return exit_fine;
}

int show_lease(const LeaseOptions& options) {
  const auto name = parse_lease_name(options.name);
  const auto store = is_usable("NAME", name) ? existing_lease_store(options) : nullptr;
  if (!store) return exit_misuse;
  const std::optional<LeaseRecord> record = find_lease(*store, *name);
  if (!record) throw std::runtime_error{"the store knows no lease " + config::shown(*name)};
  print(options.json ? boost::json::serialize(lease_document(*record)) + "\n" : lease_table({&*record, 1}));
  return exit_fine;
}

int raise_lease(const LeaseOptions& options) {
  const auto name = parse_lease_name(options.name);
  const auto floor = parse_token(options.above);
  const auto store =
      is_usable("NAME", name) && is_usable("--above", floor) ? existing_lease_store(options) : nullptr;
  if (!store) return exit_misuse;
  // A snapshot can be older than the lease, so this is no error.
  if (!find_lease(*store, *name)) {
    complain(
        fmt::format("the store had no lease {}; are the name and the store right?", config::shown(*name)));
  }
  const std::int64_t highest = value_or_throw(store->raise(*name, *floor));
  print(options.json
            ? boost::json::serialize(boost::json::object{{"name", *name}, {"highest_token", highest}}) + "\n"
            : fmt::format("The next token of {} is {}.\n", config::shown(*name), highest + 1));
  return exit_fine;
}

}  // namespace ballast::cli

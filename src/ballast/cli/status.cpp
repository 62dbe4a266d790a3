#include <iostream>
#include <stdexcept>

#include <boost/json/parse.hpp>
#include <fmt/format.h>

#include "ballast/cli/commands.hpp"
#include "ballast/cli/table.hpp"
#include "ballast/config/load.hpp"
#include "ballast/config/text.hpp"
#include "ballast/core/reason.hpp"
#include "ballast/http/fetch.hpp"

namespace ballast::cli {
namespace {

namespace json = boost::json;

constexpr Duration patience = std::chrono::seconds{3};

http::Fetch::Result ask(const config::Address& admin) {
  net::Loop loop;
  http::Pool pool{loop, admin.host, admin.port};
  http::Fetch::Result result;
  const http::Fetch fetch{
      loop, pool, {.target = "/api/status", .timeout = patience}, [&](http::Fetch::Result outcome) {
        result = std::move(outcome);
        loop.stop();
      }};
  loop.run();
  return result;
}

/// Whatever answered, it must not send control characters to the terminal.
std::string text(const json::value& value) {
  const std::string_view raw = value.as_string();
  return config::parse_line(raw).value_or(config::shown(raw));
}

std::string count(const json::value& value) { return std::to_string(value.to_number<std::uint64_t>()); }

std::string percent(const json::value& share) {
  return fmt::format("{:.0f}%", 100 * share.to_number<double>());
}

std::string latency(const json::value& value) {
  if (value.is_null() || value.to_number<double>() == 0) return "-";
  const auto seconds = value.to_number<double>();
  return seconds < 1 ? fmt::format("{:.1f}ms", 1000 * seconds) : fmt::format("{:.2f}s", seconds);
}

std::string calls_that(const json::value& route, bool (*counts)(Reason)) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < reason_names.size(); ++i) {
    const json::value* calls = route.at("calls").as_object().if_contains(reason_names.at(i));
    if (calls != nullptr && counts(static_cast<Reason>(i))) sum += calls->to_number<std::uint64_t>();
  }
  return std::to_string(sum);
}

Row route_row(const std::string& dependency, const json::value& route, bool alone) {
  const json::value& breaker = route.at("breaker");
  const json::value& bulkhead = route.at("bulkhead");
  const std::string match = text(route.at("match"));
  const std::string unmatched = alone ? "(all)" : "(other)";
  return {dependency,
          match.empty() ? unmatched : match,
          breaker.is_null() ? "off" : text(breaker.at("state")),
          calls_that(route, [](Reason /*reason*/) { return true; }),
          calls_that(route, is_failure),
          calls_that(route, is_refusal),
          count(route.at("retries")),
          count(route.at("fallbacks")),
          bulkhead.is_null() ? "-" : count(bulkhead.at("in_use")) + "/" + count(bulkhead.at("limit")),
          latency(route.at("p50_seconds")),
          latency(route.at("p99_seconds"))};
}

Row endpoint_row(const std::string& dependency, const json::value& endpoint) {
  return {dependency,
          text(endpoint.at("address")),
          endpoint.at("ejected").as_bool() ? "ejected" : "in use",
          count(endpoint.at("attempts")),
          count(endpoint.at("failures")),
          percent(endpoint.at("failure_rate")),
          count(endpoint.at("in_flight")),
          latency(endpoint.at("latency_seconds"))};
}

/// Throws if `sidecar` is not shaped like a status.
std::string report(const json::value& sidecar) {
  std::vector<Row> routes{{"DEPENDENCY", "ROUTE", "BREAKER", "CALLS", "FAILED", "REFUSED", "RETRIES",
                           "FALLBACKS", "PERMITS", "P50", "P99"}};
  std::vector<Row> endpoints{
      {"DEPENDENCY", "ENDPOINT", "STATE", "ATTEMPTS", "FAILED", "FAILING", "IN FLIGHT", "COST"}};
  for (const json::value& dependency : sidecar.at("dependencies").as_array()) {
    const std::string name = text(dependency.at("name"));
    const json::array& its_routes = dependency.at("routes").as_array();
    for (const json::value& route : its_routes)
      routes.push_back(route_row(name, route, its_routes.size() == 1));
    for (const json::value& endpoint : dependency.at("endpoints").as_array()) {
      endpoints.push_back(endpoint_row(name, endpoint));
    }
  }
  const auto up = sidecar.at("uptime_seconds").to_number<std::uint64_t>();
  return fmt::format("{}: {}, up {}:{:02}:{:02}, Ballast {}\n\n{}\n{}", text(sidecar.at("service")),
                     sidecar.at("ready").as_bool() ? "ready" : "stopping", up / 3600, up / 60 % 60, up % 60,
                     text(sidecar.at("version")), tabulate(routes, 3), tabulate(endpoints, 3));
}

struct Status {
  std::string service;
  std::string json;
  std::string report;
};

Status status_at(const config::Address& admin) {
  const http::Fetch::Result reply = ask(admin);
  if (!reply) {
    throw std::runtime_error{fmt::format("no sidecar answers at {}: {}. Is it running, with this `admin`?",
                                         to_string(admin), describe(reply.error()))};
  }
  try {
    const json::value sidecar = json::parse(reply->body);
    return {.service = text(sidecar.at("service")), .json = reply->body, .report = report(sidecar)};
  } catch (const std::exception&) {
    throw std::runtime_error{
        fmt::format("{} is not a sidecar's admin address: it answered {}, with no status", to_string(admin),
                    reply->head->status)};
  }
}

}  // namespace

int status(const StatusOptions& options) {
  std::optional<config::File> file = options.file ? load_or_complain(*options.file) : config::File{};
  if (!file) return exit_misuse;
  if (options.admin) {
    const auto address = config::parse_address(*options.admin);
    if (!address) {
      std::cerr << "ballast: --admin: " << address.error() << '\n';
      return exit_misuse;
    }
    file->admin = *address;
  }
  if (!file->admin)
    throw std::runtime_error{*options.file + " turns `admin` off, so there is nothing to ask"};

  const Status found = status_at(*file->admin);
  // A sidecar that finds the default admin port busy goes without, and then another one answers there.
  if (options.file && found.service != file->service) {
    throw std::runtime_error{fmt::format("the sidecar at {} is for {}, not for {}; give each its own `admin`",
                                         to_string(*file->admin), found.service, file->service)};
  }
  std::cout << (options.json ? found.json : found.report) << std::flush;
  if (!std::cout) throw std::runtime_error{"cannot write to standard output"};
  return exit_fine;
}

}  // namespace ballast::cli

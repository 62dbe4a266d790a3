#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <tuple>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ballast/config/locations.hpp"
#include "ballast/config/quantities.hpp"
#include "samples.hpp"

namespace ballast::config {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

File loaded(std::string_view text, Purpose purpose = Purpose::sidecar) {
  const auto file = parse(text, "test.yaml", purpose);
  if (!file) throw std::runtime_error{to_string(file.error().front())};
  return *file;
}

Dependency stock_with(std::string_view keys) { return loaded(with(keys)).dependencies.at(0); }
PolicySettings policy_with(std::string_view keys) { return stock_with(keys).rules.policy; }

TEST(Load, FillsInDefaults) {
  const File file = loaded(with(""));
  EXPECT_EQ(file.service, "orders");
  EXPECT_EQ(file.admin, (Address{"127.0.0.1", 9900}));
  EXPECT_FALSE(file.admin_named);
  EXPECT_FALSE(file.inbound);
  const Dependency& stock = file.dependencies.at(0);
  EXPECT_EQ(stock.listen, (Address{"127.0.0.1", 7001}));
  EXPECT_EQ(stock.rules.policy.name, "stock");
  EXPECT_THAT(stock.rules.policy.endpoints, ElementsAre("db:80"));
  EXPECT_EQ(stock.rules.policy.timeout, 10s);
}

TEST(Load, ReadsTopLevelKeys) {
  const File file = loaded(with("") +
                           "admin: localhost:1\nprobe: 0.0.0.0:2\nthreads: 3\naccess_log: stdout\n"
                           "head_timeout: 4s\nkeep_alive: 5s\n");
  EXPECT_EQ(file.admin, (Address{"localhost", 1}));
  EXPECT_TRUE(file.admin_named);
  EXPECT_EQ(file.probe, (Address{"0.0.0.0", 2}));
  EXPECT_EQ(file.threads, 3U);
  EXPECT_EQ(file.access_log, "stdout");
  EXPECT_EQ(file.head_timeout, 4s);
  EXPECT_EQ(file.keep_alive, 5s);
  EXPECT_FALSE(loaded(with("") + "admin: off").admin);
}

TEST(Load, ReadsDependencyKeys) {
  const auto stock = stock_with(R"(protocol: http1
criticality: weak
max_connection_age: 1h
idempotent: keyed
replay_limit: 1MiB
idle_timeout: 2s
min_body_rate: 120KiB/min
connect_timeout: 3s
max_streams: 4
fallback: [static: {status: 203, headers: {X-A: b}, body: ' {} '}])");
  EXPECT_EQ(stock.criticality, Criticality::weak);
  EXPECT_EQ(stock.max_connection_age, 1h);
  EXPECT_EQ(stock.rules.idempotent, Idempotent::keyed);
  EXPECT_EQ(stock.rules.replay_limit, 1'048'576U);
  EXPECT_EQ(stock.rules.idle_timeout, 2s);
  EXPECT_EQ(stock.rules.min_body_rate, 2048U);
  EXPECT_EQ(stock.rules.policy.connect_timeout, 3s);
  EXPECT_EQ(stock.rules.policy.max_streams, 4U);
  const auto& reply = std::get<StaticReply>(stock.rules.fallback.at(0));
  EXPECT_EQ(reply.status, 203U);
  EXPECT_THAT(reply.headers, ElementsAre(Pair("X-A", "b")));
  EXPECT_EQ(reply.body, " {} ");
}

TEST(Load, ReadsLimits) {
  EXPECT_EQ(policy_with("rate_limit: {rate: 1/s, burst: 7}").rate_limit.burst, 7U);
  const auto policy = policy_with(
      "rate_limit: {rate: 1/s, algorithm: leaky_bucket, max_wait: 2s}\n"
      "bulkhead: {limit: 3, max_wait: 4s, max_queue: 5}");
  EXPECT_EQ(policy.rate_limit.algorithm, RateAlgorithm::leaky_bucket);
  EXPECT_EQ(policy.rate_limit.max_wait, 2s);
  EXPECT_EQ(policy.bulkhead.limit, 3U);
  EXPECT_EQ(policy.bulkhead.max_wait, 4s);
  EXPECT_EQ(policy.bulkhead.max_queue, 5U);
}

TEST(Load, ReadsBreaker) {
  const auto breaker = policy_with(
                           "breaker: {failure_rate: 25%, slow_call: 1s, slow_rate: 0.5 %, min_calls: 2, "
                           "window: 30, open_for: 4s, probes: 6}")
                           .breaker;
  EXPECT_DOUBLE_EQ(breaker.failure_rate, 0.25);
  EXPECT_EQ(breaker.slow_call, 1s);
  EXPECT_DOUBLE_EQ(breaker.slow_rate, 0.005);
  EXPECT_EQ(breaker.min_calls, 2U);
  EXPECT_EQ(std::get<int>(breaker.window), 30);
  EXPECT_EQ(breaker.open_for, 4s);
  EXPECT_EQ(breaker.probes, 6U);
  EXPECT_EQ(std::get<Duration>(policy_with("breaker: {window: 30s}").breaker.window), 30s);
}

TEST(Load, ReadsRetry) {
  const auto rules = stock_with(
                         "retry: {attempts: 5, attempt_timeout: 1s, backoff: 2s, multiplier: 1.5, "
                         "max_backoff: 3s, jitter: none, budget: 20%, statuses: [503]}")
                         .rules;
  const auto& retry = rules.policy.retry;
  EXPECT_EQ(retry.attempts, 5U);
  EXPECT_EQ(retry.attempt_timeout, 1s);
  EXPECT_EQ(retry.backoff, 2s);
  EXPECT_DOUBLE_EQ(retry.multiplier, 1.5);
  EXPECT_EQ(retry.max_backoff, 3s);
  EXPECT_EQ(retry.jitter, Jitter::none);
  EXPECT_EQ(retry.budget, 0.2);
  EXPECT_THAT(rules.retry_statuses, ElementsAre(503));
  EXPECT_FALSE(policy_with("retry: {budget: off}").retry.budget);
}

TEST(Load, ReadsDurations) {
  const std::vector<std::pair<std::string, Duration>> cases{
      {"0.5s", 500ms},  {"500 ms", 500ms}, {"1m30s", 90s}, {"1h 5min", 65min}, {"0.29s", 290ms},
      {"250us", 250us}, {"2d", 48h},       {"'3s'", 3s},   {"off", forever}};
  for (const auto& [text, span] : cases) EXPECT_EQ(policy_with("timeout: " + text).timeout, span) << text;
}

TEST(Load, ReadsRates) {
  const std::vector<std::tuple<std::string, double, Duration>> cases{
      {"100/s", 100, 1s}, {"5/min", 5, 1min}, {"1/h", 1, 1h}, {"10 / 30s", 10, 30s}, {"0.5/s", 0.5, 1s}};
  for (const auto& [text, calls, per] : cases) {
    const Rate rate = policy_with("rate_limit: {rate: " + text + "}").rate_limit.rate.value_or(Rate{});
    EXPECT_DOUBLE_EQ(rate.calls, calls) << text;
    EXPECT_EQ(rate.per, per) << text;
  }
}

TEST(Load, ReadsAddresses) {
  EXPECT_EQ(parse_address("DB_1.example:8080"), (Address{"db_1.example", 8080}));
  EXPECT_EQ(parse_address("[0:0::1]:1"), (Address{"::1", 1}));
  EXPECT_EQ(parse_address("http://db/"), (Address{"db", 80}));
  EXPECT_EQ(parse_address("http://[::1]"), (Address{"::1", 80}));
  for (const auto* text : {"", "db", "8080", ":80", "db:", "db:0", "db:65536", "db:8e1", "::1:80", "[x]:80",
                           "1.2.3:80", "256.0.0.1:80", "db:80/v1", "me@db:80", "ftp://db:21", "a:1, b:2"}) {
    EXPECT_FALSE(parse_address(text)) << text;
  }
}

TEST(Load, ReadsMatches) {
  std::vector<std::string> seen;
  const auto stock =
      stock_with("routes: [match: GET /a/*, match: /café, match: PURGE, match: '* /b', match: '*.png']");
  seen.reserve(stock.routes.size());
  for (const Route& route : stock.routes) seen.push_back(route.method + "|" + route.path);
  EXPECT_THAT(seen, ElementsAre("GET|/a/*", "|/caf%C3%A9", "PURGE|*", "|/b", "|*.png"));
}

TEST(Load, InheritsKeyByKeyInAnyOrder) {
  const auto stock = loaded(with(R"(routes:
  - {match: POST /q, read_only: true, retry: {jitter: equal}, breaker: on, bulkhead: {limit: 1}}
retry: {attempts: 4})") + "defaults: {retry: {attempts: 2, backoff: 7ms}, breaker: false}")
                         .dependencies.at(0);
  EXPECT_FALSE(stock.rules.policy.breaker.enabled);
  EXPECT_EQ(stock.rules.policy.retry.jitter, Jitter::full);
  const Route& route = stock.routes.at(0);
  const auto& policy = route.rules.policy;
  EXPECT_EQ(policy.name, "stock");
  EXPECT_THAT(policy.endpoints, ElementsAre("db:80"));
  EXPECT_EQ(policy.retry.attempts, 4U);
  EXPECT_EQ(policy.retry.backoff, 7ms);
  EXPECT_EQ(policy.retry.jitter, Jitter::equal);
  EXPECT_TRUE(policy.breaker.enabled);
  EXPECT_EQ(route.read_only, true);
  EXPECT_THAT((std::vector{route.own_rate_limit, route.own_bulkhead, route.own_fallback}),
              ElementsAre(false, true, false));
  EXPECT_EQ(route.lines.at("retry.backoff"), 9);
}

/// A route with `keys`, in a dependency with `inherited`.
Route route_with(const std::string& inherited, const std::string& keys) {
  return stock_with(inherited + "\nroutes: [{match: /a, " + keys + "}]").routes.at(0);
}

TEST(Load, ReadsHedges) {
  using After = decltype(HedgeSettings::after);
  EXPECT_FALSE(policy_with("").hedge.is_on());
  EXPECT_EQ(policy_with("hedge: on").hedge.after, After{p95});
  EXPECT_EQ(policy_with("hedge: {after: 50ms}").hedge.after, After{50ms});
  const auto hedge = policy_with("hedge: {after: p99.9, budget: 5%}").hedge;
  EXPECT_DOUBLE_EQ(std::get<Percentile>(hedge.after.value()).share, 0.999);
  EXPECT_DOUBLE_EQ(hedge.budget, 0.05);

  const std::vector<std::tuple<std::string, std::string, After, bool>> cases{
      {"{after: 1s}", "{tied: true}", std::nullopt, true},
      {"{tied: true}", "{after: 1s}", 1s, false},
      {"{tied: true}", "{budget: 1%}", std::nullopt, true},
      {"{tied: true}", "{tied: false}", p95, false},
      {"{after: 1s}", "on", 1s, false},
      {"off", "{budget: 1%}", p95, false}};
  for (const auto& [outer, inner, after, tied] : cases) {
    std::string keys = "hedge: " + outer;
    keys.append("\nroutes: [{match: GET, hedge: ").append(inner).append("}]");
    const auto merged =
        loaded(with(keys), Purpose::library).dependencies.at(0).routes.at(0).rules.policy.hedge;
    EXPECT_EQ(std::pair(merged.after, merged.tied), std::pair(after, tied)) << outer << inner;
  }
  EXPECT_FALSE(route_with("hedge: on", "hedge: off").rules.policy.hedge.is_on());
}

TEST(Load, ReadsAdaptiveLimitsModesAndForce) {
  const auto rules = stock_with(R"(bulkhead: {limit: adaptive, mode: observe}
retry: {attempt_timeout: adaptive}
breaker: {mode: enforce}
rate_limit: {rate: 1/s, mode: observe}
mode: observe
reserve: 20ms
propagate: false
force: {breaker: open, fallback: off})")
                         .rules;
  const auto& policy = rules.policy;
  EXPECT_FALSE(policy.bulkhead.limit.fixed);
  EXPECT_FALSE(policy.retry.attempt_timeout.fixed);
  EXPECT_THAT((std::vector{policy.rate_limit.mode, policy.breaker.mode, policy.bulkhead.mode}),
              ElementsAre(Mode::observe, Mode::enforce, Mode::observe));
  EXPECT_EQ(policy.mode, Mode::observe);
  EXPECT_EQ(policy.reserve, 20ms);
  EXPECT_FALSE(rules.propagate);
  EXPECT_EQ(policy.force.breaker, Force::open);
  EXPECT_EQ(policy.force.fallback, FallbackForce::disabled);

  const auto force =
      route_with("force: {breaker: closed, fallback: on}", "fallback: [stale: 1m], force: {breaker: none}")
          .rules.policy.force;
  EXPECT_EQ(force.breaker, Force::none);
  EXPECT_EQ(force.fallback, FallbackForce::active);
  EXPECT_THAT(problems_in(with("force: {fallback: on}"), Purpose::library), IsEmpty());
}

TEST(Load, ReadsTenants) {
  const auto policy = policy_with(R"(rate_limit: {rate: 1/s, per: header:X-Tenant}
bulkhead: {per: "Header: x-tenant", total: 9}
retry: {per: header:X-TENANT}
max_tenants: 7
tenants: {Acme: {rate: 2/s, burst: 3, limit: 4, budget: 50%}})");
  EXPECT_THAT((std::vector{policy.rate_limit.per, policy.bulkhead.per, policy.retry.per}),
              testing::Each("header:x-tenant"));
  EXPECT_EQ(policy.bulkhead.total, 9U);
  EXPECT_EQ(policy.max_tenants, 7U);
  const TenantSettings& acme = policy.tenants.at(0);
  EXPECT_EQ(std::tuple(acme.name, acme.rate.value().calls, acme.burst, acme.limit, acme.budget),
            std::tuple("Acme", 2.0, 3U, 4U, 0.5));
}

TEST(Load, KeepsApartTheStagesThatARoutesTenantsAffect) {
  const auto apart = [](const std::string& inherited, const std::string& keys) {
    const Route route = route_with("rate_limit: {rate: 1/s, per: header:T}\n" + inherited, keys);
    return std::pair{route.own_rate_limit, route.own_bulkhead};
  };
  const std::string bulkhead = "bulkhead: {per: header:T}\n";
  EXPECT_THAT(apart(bulkhead + "max_tenants: 5", "timeout: 1s"), Pair(false, false));
  EXPECT_THAT(apart(bulkhead, "max_tenants: 5"), Pair(true, true));
  EXPECT_THAT(apart("", "max_tenants: 5"), Pair(true, false));
  EXPECT_THAT(apart(bulkhead, "tenants: {a: {limit: 1}}"), Pair(false, true));
  EXPECT_THAT(apart(bulkhead + "tenants: {a: {burst: 2}}", "tenants: {}"), Pair(true, false));
}

TEST(Load, DropsInheritedKeysThatNoLongerApply) {
  const auto limit = [](const std::string& outer, const std::string& inner) {
    return route_with("rate_limit: {rate: 1/s, " + outer + "}", "rate_limit: {" + inner + "}")
        .rules.policy.rate_limit;
  };
  EXPECT_FALSE(limit("burst: 5", "algorithm: sliding_window").burst);
  EXPECT_FALSE(limit("algorithm: leaky_bucket, max_wait: 1s", "algorithm: token_bucket").max_wait);
  EXPECT_EQ(limit("burst: 5", "algorithm: token_bucket").burst, 5U);
  EXPECT_FALSE(
      route_with("bulkhead: {per: address, total: 5}", "bulkhead: {per: off}").rules.policy.bulkhead.total);
}

TEST(Load, ReadsTrustedRanges) {
  EXPECT_FALSE(stock_with("").trust);
  EXPECT_THAT(stock_with("trust: []").trust.value(), IsEmpty());
  const std::vector<std::tuple<std::string, std::string, std::string>> cases{
      {"10.0.0.7", "10.0.0.7", "10.0.0.6"},
      {"172.16.0.0/12", "172.31.255.255", "172.32.0.0"},
      {"0.0.0.0/0", "255.1.1.1", "::1"},
      {"[::1]", "::1", "127.0.0.1"},
      {"FC00::/7", "fdff::1", "fe00::"}};
  const auto range = [](const std::string& text) {
    return stock_with("trust: '" + text + "'").trust.value().at(0);
  };
  for (const auto& [text, inside, outside] : cases) {
    EXPECT_TRUE(range(text).contains(range(inside).bytes)) << text;
    EXPECT_FALSE(range(text).contains(range(outside).bytes)) << text;
  }
  EXPECT_THAT(range("1.2.3.4").bytes, ElementsAre(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 1, 2, 3, 4));
}

TEST(Load, ReadsZonesPeersAndFallbacks) {
  const auto inbound = loaded(R"(dependencies: {spare: {}}
inbound:
  endpoints: [{address: http://A, zone: east}, {zone: west, address: b:2}]
  peers: [http://Twin:8080]
  stale_limit: 1MiB
  stale_ignores: [X-Trace]
  fallback: [stale: 5m, dependency: spare])",
                              Purpose::library)
                           .inbound.value();
  EXPECT_THAT(inbound.rules.policy.endpoints, ElementsAre("a:80", "b:2"));
  EXPECT_THAT(inbound.rules.policy.zones, ElementsAre("east", "west"));
  EXPECT_THAT(inbound.peers, ElementsAre(Address{"twin", 8080}));
  EXPECT_EQ(inbound.stale_limit, 1'048'576U);
  EXPECT_THAT(inbound.rules.stale_ignores, ElementsAre("x-trace"));
  EXPECT_EQ(std::get<StaleCopy>(inbound.rules.fallback.at(0)).max_age, 5min);
  EXPECT_EQ(std::get<OtherDependency>(inbound.rules.fallback.at(1)).name, "spare");
  EXPECT_THAT(policy_with("").zones, IsEmpty());
}

Rules guarded_with(std::string_view keys) {
  return loaded(with(keys) + "store: sqlite:a.db").dependencies.at(0).rules;
}

TEST(Load, ReadsIdempotency) {
  EXPECT_FALSE(guarded_with("").idempotency.enabled);
  EXPECT_TRUE(guarded_with("idempotency: on").idempotency.enabled);
  EXPECT_TRUE(guarded_with("idempotency: {}").idempotency.enabled);
  EXPECT_EQ(guarded_with("idempotency: {archive: off}").idempotency.archive, 0s);
  const auto keys =
      guarded_with(R"(idempotency: {ttl: 2d, archive: 90d, required: true, scope: header:X-Account,
  credentials: [X-Who], in_progress: wait, on_unknown: rerun, on_store_failure: open, not_kept: [],
  max_body: 64MiB, run_limit: 5s})")
          .idempotency;
  EXPECT_EQ(std::tuple(keys.ttl, keys.archive, keys.run_limit), std::tuple(48h, 2160h, 5s));
  EXPECT_EQ(std::tuple(keys.required, keys.scope, keys.max_body), std::tuple(true, "x-account", 64U << 20U));
  EXPECT_THAT(keys.credentials.value(), ElementsAre("x-who"));
  EXPECT_EQ(keys.in_progress, Idempotency::InProgress::wait);
  EXPECT_EQ(keys.on_unknown, Idempotency::OnUnknown::rerun);
  EXPECT_EQ(keys.on_store_failure, Idempotency::OnStoreFailure::open);
  EXPECT_THAT(keys.not_kept, IsEmpty());
}

TEST(Load, ReadsFencesAndTokens) {
  const Rules rules = guarded_with("fence: {lease: primary, run_limit: 3s}\none_time_token: {ttl: 4m}");
  EXPECT_EQ(std::tuple(rules.fence.enabled, rules.fence.lease, rules.fence.run_limit),
            std::tuple(true, "primary", 3s));
  EXPECT_EQ(std::pair(rules.one_time_token.enabled, rules.one_time_token.ttl),
            std::pair(true, Duration{4min}));
}

TEST(Load, ReadsQueues) {
  for (const std::string item : {"queue", "queue: {}", "queue: on", "queue: "}) {
    EXPECT_EQ(
        std::get<QueuedDelivery>(guarded_with("fallback: [static: {}, " + item + "]").fallback.at(1)).max,
        10'000U);
  }
  const auto queue = std::get<QueuedDelivery>(
      guarded_with("fallback: [queue: {max: 5, max_age: 2d, ttl: 1h}]").fallback.at(0));
  EXPECT_EQ(std::tuple(queue.max, queue.max_age, queue.ttl), std::tuple(5U, 48h, 1h));
}

TEST(Load, StartsPathsFromTheFilesFolder) {
  const auto file = [](const std::string& keys) {
    return parse(with("") + keys, "/etc/shop/a.yaml").value();
  };
  EXPECT_EQ(file("store: sqlite:a.db").store, "sqlite:/etc/shop/a.db");
  EXPECT_EQ(file("store: SQLite:///var/a.db").store, "sqlite:/var/a.db");
  EXPECT_EQ(file("").reconciliation_log, "/etc/shop/orders-unguarded.jsonl");
  EXPECT_EQ(file("reconciliation_log: logs/a").reconciliation_log, "/etc/shop/logs/a");
  EXPECT_EQ(parse_store("sqlite:a.db"), "sqlite:" + (std::filesystem::current_path() / "a.db").string());
}

TEST(Load, ReadsTheLocationsOfServers) {
  for (const auto* url : {"postgres://me@db:5432/a", "postgresql://[::1]:5432/a?user=me@corp&passfile=/p",
                          "postgres:///a?options=-csearch_path%3Db&host=/run"}) {
    EXPECT_EQ(parse_store(url), url);
  }
  for (const auto* url : {"etcd://db:2379", "etcds://a:2379,b:2379"})
    EXPECT_EQ(parse_store(url, StoreUse::leases), url);
}

TEST(Load, KeepsInboundApartFromDefaults) {
  const auto inbound_with = [](const std::string& keys) {
    return loaded("defaults: {timeout: 1s}\ninbound: {" + keys + "}", Purpose::library)
        .inbound.value_or(Dependency{})
        .rules.policy;
  };
  const auto plain = inbound_with("");
  EXPECT_EQ(plain.name, "inbound");
  EXPECT_EQ(plain.timeout, 10s);
  EXPECT_FALSE(plain.retry.enabled);
  EXPECT_FALSE(plain.breaker.enabled);
  EXPECT_TRUE(inbound_with("retry: {attempts: 2}").retry.enabled);
}

TEST(Load, MergesAnchors) {
  const auto policy =
      loaded("x-a: &a {timeout: 1s, max_streams: 1}\nx-b: &b {timeout: 2s, connect_timeout: 2s}\n" +
             with("max_streams: 3\n<<: [*a, *b]"))
          .dependencies.at(0)
          .rules.policy;
  EXPECT_EQ(policy.timeout, 1s);
  EXPECT_EQ(policy.connect_timeout, 2s);
  EXPECT_EQ(policy.max_streams, 3U);
}

TEST(Load, ReadsFilesAsTheyAreSaved) {
  std::string utf16 = "\xFF\xFE";
  for (const char latin1 : std::string_view{"dependencies:\r\n  caf\xE9: {timeout: 1s}\r\n"})
    utf16 += {latin1, '\0'};
  const std::vector<std::string> texts{utf16,
                                       "\xEF\xBB\xBF"
                                       "dependencies:\r\n  café:\r\n    timeout: 1s\r\n",
                                       "---\ndependencies: {café: {timeout: 1s}}\n---\n",
                                       "{\n\t\"dependencies\":{\"caf\\u00e9\":{\"timeout\":\"1s\"}}\n}"};
  for (const auto& text : texts) {
    const auto policy = loaded(text, Purpose::library).dependencies.at(0).rules.policy;
    EXPECT_EQ(policy.name, "café");
    EXPECT_EQ(policy.timeout, 1s);
  }
}

TEST(Load, AcceptsALongChainOfListenersAndTheDefaultAdminPort) {
  std::string text = "service: s\ndependencies:\n";
  for (int port = 9000; port < 10'000; ++port) {
    const auto here = std::to_string(port);
    text.append("  d").append(here).append(": {listen: 127.0.0.1:").append(here);
    text.append(", endpoints: localhost:").append(std::to_string(port + 1)).append("}\n");
  }
  EXPECT_EQ(loaded(text).dependencies.size(), 1000U);
}

TEST(Durations, AreWrittenSoThatTheyReadBack) {
  for (const std::string_view text :
       {"0s", "1ns", "1500us", "800ms", "1050ms", "2.5s", "90s", "5m", "87600h"})
    EXPECT_EQ(duration_text(parse_duration(text).value()), text);
}

TEST(Waivers, ChangeNothingThatAReloadWouldSee) {
  const auto with = [](const std::string& keys) {
    return parse("dependencies: {a: {" + keys + "routes: [{" + keys + "match: /x}]}}", "f", Purpose::library)
        .value()
        .dependencies.at(0);
  };
  EXPECT_EQ(with("waive: cycle, ").routes.at(0).rules.waivers.size(), 2U);
  EXPECT_TRUE(have_same_meaning(with("waive: cycle, "), with("")));
}

}  // namespace
}  // namespace ballast::config

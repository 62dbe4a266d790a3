#include <filesystem>
#include <tuple>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "samples.hpp"

namespace ballast::config {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A text, the line of its problem, and a part of the message.
using Case = std::tuple<std::string, int, std::string>;

/// Each text has exactly one problem.
void expect_each(const std::vector<Case>& cases, Purpose purpose = Purpose::sidecar) {
  for (const auto& [text, line, message] : cases) {
    EXPECT_THAT(
        problems_in(text, purpose),
        ElementsAre(testing::AllOf(testing::StartsWith(std::to_string(line) + ": "), HasSubstr(message))))
        << text.substr(0, 400);
  }
}

std::string replying(const std::string& keys) { return with("fallback: [static: {" + keys + "}]"); }

std::string numbered(int count, std::string_view before, std::string_view after) {
  std::string text;
  for (int i = 0; i < count; ++i) text.append(before).append(std::to_string(i)).append(after);
  return text;
}

TEST(Problems, ComeAllAtOnceInOrder) {
  EXPECT_THAT(
      problems_in(with("timout: 1s\nretry: {backoff: 50}\nbulkhead: {limit: 0}\nattempts: 2") + "service: b"),
      ElementsAre("6: unknown key `timout`; did you mean `timeout`?",
                  "7: `retry.backoff` cannot be `50`: a duration needs its unit, as in 800ms",
                  "8: `bulkhead.limit` must be at least 1",
                  "9: `attempts` does not belong here; it goes under `retry`",
                  "10: `service` is repeated; it is already set on line 1, so keep only one"));
}

TEST(Problems, WithKeys) {
  expect_each({
      {with("connectTimeout: 1s"), 6, "did you mean `connect_timeout`?"},
      {with("threads: 2"), 6, "it goes at the top level"},
      {with("retry.attempts: 2"), 6, "nest it, as in `retry: {attempts: ...}`"},
      {with("retry: {attempts:2}"), 6, "put a space after the colon"},
      {with("breaker: {colour: red}"), 6, "use one of failure_rate, slow_call"},
      {with("x-note: hello"), 6, "unknown key `x-note`"},
      {with("") + "defaults: {listen: a:1}", 7, "it goes in a dependency or `inbound`"},
      {"service: s\ndependency: {}", 2, "did you mean `dependencies`?"},
      {"service: s\ninbound: {listn: a:1, endpoints: b:1}", 2, "did you mean `listen`?"},
      {"service: s\ninbound: {listen: a:1}", 2, "`inbound` lacks `endpoints`"},
      {"service: s\ninbound: {listen: a:1, endpoints: []}", 2, "`endpoints` is empty"},
      {"inbound: {listen: a:1, endpoints: b:1}", 1, "the file lacks `service`"},
      {"service: s\ndependencies: {}", 2, "nothing to serve"},
      {"service: s\ndependencies: [a]", 2, "not a list"},
      {"service: s\ndependencies: {a: b}", 2, "`a` takes `key: value` pairs"},
  });
}

TEST(Problems, WithValues) {
  expect_each({
      {with("timeout:\nretry: on"), 6, "`timeout` has no value"},
      {with("timeout: -1s"), 6, "must not be negative"},
      {with("timeout: 0,5s"), 6, "a comma in a number is ambiguous"},
      {with("timeout: 1M"), 6, "`M` is not a unit of time"},
      {with("timeout: 1m30"), 6, "needs its unit"},
      {with("timeout: 1e30s"), 6, "at most 3650d"},
      {with("timeout: nans"), 6, "write a duration"},
      {with("idle_timeout: 0s"), 6, "must be longer than zero"},
      {with("breaker: {failure_rate: 0.5}"), 6, "ambiguous"},
      {with("breaker: {failure_rate: 50}"), 6, "ambiguous"},
      {with("bulkhead: 20"), 6, "must be `on`, `off`, or a mapping"},
      {with("bulkhead: {limit: 1.000}"), 6, "a whole number"},
      {with("bulkhead: {limit: 4294967297}"), 6, "at most 1000000000"},
      {with("retry: {jitter: ful}"), 6, "did you mean `full`?"},
      {with("retry: {statuses: [5xx]}"), 6, "from 400 to 599"},
      {with("rate_limit: {rate: 100, burst: 2}"), 6, "a rate needs its period"},
      {with("rate_limit: {rate: 1/0s}"), 6, "after the slash"},
      {with("replay_limit: 64"), 6, "a size needs one of the units"},
      {with("") + "threads: 0", 7, "from 1 to 1024"},
      {with("") + "access_log: true", 7, "write stdout, stderr, a path or off"},
  });
}

TEST(Problems, OfRangeAreReportedOnceWhereTheyAreSet) {
  expect_each(
      {
          {"defaults:\n  breaker:\n    failure_rate: 150%\ndependencies: {a: {routes: [match: GET]}, b: {}}",
           3, "`breaker.failure_rate` must be above 0% and at most 100%"},
          {with("retry:\n  max_backoff: 1ms"), 6, "must not be longer than max_backoff"},
          {with("retry: {backoff: 2s, max_backoff: 5}"), 6, "needs its unit"},
          {with("rate_limit: on"), 6, "`rate_limit.rate` must be set"},
          {with("rate_limit: {burst: 2}"), 6, "`rate_limit.rate` must be set"},
      },
      Purpose::library);
}

TEST(Problems, WithGuards) {
  const auto guarded = [](const std::string& keys) { return with(keys) + "store: sqlite:a.db"; };
  expect_each({
      {with("idempotency: on"), 6, "`idempotency` needs `store`, which has no default because"},
      {with("routes: [{match: PUT, fence: {lease: a}}]"), 6, "`store: sqlite:PATH`"},
      {with("one_time_token: {}"), 6, "`store: postgres://"},
      {with("idempotency: on") + "stor: sqlite:a.db", 7, "did you mean `store`?"},
      {with("fallback: [queue: {}]"), 6, "`queue` needs `store`"},
      {guarded("fallback: [queue: {max: 0}]"), 6, "from 1 to 100000"},
      {guarded("fallback: [queue: {max: 1}, queue]"), 6, "a second `queue`"},
      {guarded("routes: [{match: POST, fallback: [static: {}, queue: {}]}]"), 6, "could never reach"},
      {guarded("fence: on"), 6, "`fence` lacks `lease`"},
      {guarded("fence: primary"), 6, "write `fence: {lease: primary}`"},
      {guarded("idempotency: 24h"), 6, "write `idempotency: {ttl: 24h}`"},
      {guarded("idempotency: {ttl: 0s}"), 6, "longer than zero"},
      {guarded("idempotency: {max_body: 65MiB}"), 6, "at most 64MiB"},
      {guarded("idempotency: {scope: X-Account}"), 6, "as in `header:X-Account`"},
      {guarded("idempotency: {scope: {header: X-A}}"), 6, "write `header:X-A`"},
      {guarded("idempotency: {not_kept: [200]}"), 6, "from 400 to 599"},
      {with("") + "reconciliation_log: off", 7, "the path of a file"},
  });
}

TEST(Problems, WithStores) {
  const auto stored = [](const std::string& location) { return with("") + "store: '" + location + "'"; };
  expect_each({
      {stored("sqlite::memory:"), 7, "forgets at each restart"},
      {stored("sqlite://a.db"), 7, "could be a host or a file"},
      {stored("sqlite:"), 7, "the path of a file"},
      {stored("sqlite:file:a.db?nolock=1"), 7, "without options"},
      {stored("sqlite:~/a.db"), 7, "not expanded"},
      {stored("etcd://db:2379"), 7, "only leases"},
      {stored("a.db"), 7, "`sqlite:PATH` or `postgres://"},
  });
}

TEST(Problems, NeverRepeatAPassword) {
  for (const std::string location :
       {"postgres://me:sesame@db/a", "postgres://me:sesame/x@db", "postgres://me:x?sesame@db/a",
        "postgres://me@corp:sesame@db", "postgres://db/a?user=me&password=sesame",
        "postgres://db?sslpassword=sesame", "postgres://db/a?p%61ssword=sesame", "host=db password = sesame",
        "mysql://me:sesame@db"}) {
    expect_each({{with("") + "store: " + location, 7, "PGPASSWORD"}});
    for (const std::string slip :
         {"store: @", "store:@", "store=@: a", "store: [@]", "defaults: @", "probe: @"}) {
      const std::string line = std::string{slip}.replace(slip.find('@'), 1, location);
      EXPECT_THAT(problems_in(with("") + line),
                  testing::AllOf(testing::Not(IsEmpty()), testing::Each(testing::Not(HasSubstr("sesame")))));
    }
  }
}

TEST(Problems, WithWhatIsNotSupported) {
  expect_each({{"supervise: {}", 1, "has no child"}}, Purpose::library);
}

TEST(Problems, WithRoutesAndReplies) {
  expect_each({
      {with("routes: [timeout: 1s]"), 6, "without `match`"},
      {with("routes: [match: get /a]"), 6, "did you mean `GET`?"},
      {with("routes: [match: GET a]"), 6, "a path starts with /"},
      {with("routes: [match: '/a?b']"), 6, "remove the query"},
      {with("routes: [match: '/a/{id}']"), 6, "write * for the part that varies"},
      {with("routes:\n- match: /a\n- match: /a"), 8, "repeats the match `/a` of line 7"},
      {with("fallback: [static]"), 6, "each item has one key"},
      {replying("status: 199"), 6, "from 200 to 599"},
      {replying("status: 600"), 6, "from 200 to 599"},
      {replying("status: 204, body: a"), 6, "status 204 has no body"},
      {replying("body: {a: 1}"), 6, "put it in quotes"},
      {replying("headers: {a b: c}"), 6, "HTTP does not allow it"},
      {replying("headers: {content-LENGTH: 1}"), 6, "frames the reply itself"},
      {replying(R"(headers: {a: "b\r\nc: d"})"), 6, R"(`b\x0D\x0Ac: d`: it holds a line break)"},
  });
}

TEST(Problems, WithHedgesTenantsAndForce) {
  const std::string limited = "rate_limit: {rate: 1/s, per: address}\n";
  expect_each({
      {with("hedge: {after: 95}"), 6, "a percentile is written as in p95"},
      {with("hedge: {after: p100}"), 6, "below p100"},
      {with("hedge: {after: pp}"), 6, "write a percentile"},
      {with("hedge: {after: p95, tied: true}"), 6, "does not apply to tied requests"},
      {with("hedge: {tied: true, after: p95}"), 6, "does not apply to tied requests"},
      {with("hedge: {tied: true}\nroutes: [match: GET]"), 6, "needs two endpoints, but `stock` has one"},
      {with("routes:\n- {match: GET, hedge: {tied: true}}"), 7, "needs two endpoints"},
      {with("hedge: {tied: perhaps}"), 6, "cannot be `perhaps`"},
      {with("bulkhead: {per: ip, total: 5}\ntenants: {a: {limit: 1}}"), 6, "write `address`"},
      {with("bulkhead: {per: 'header:'}"), 6, "as in `header:X-Tenant`"},
      {with("bulkhead: {total: 5}"), 6, "set `per` tenant"},
      {with(limited + "retry: {per: header:A}"), 7, "the same in every stage"},
      {with("tenants: {a: {limit: 1}}"), 6, "not set `per` tenant"},
      {with("tenants: {a: {}}"), 6, "`a` has no limits"},
      {with("tenants: {a: {rat: 1/s}}"), 6, "did you mean `rate`?"},
      {with(limited + "tenants: {acme: {rate: 2/s}}"), 7, "write one IP address"},
      {with(limited + "tenants: {'FD00:0::1': {rate: 2/s}}"), 7, "write `fd00::1`"},
      {with("max_tenants: 0"), 6, "at least 1"},
      {with("mode: observ"), 6, "did you mean `observe`?"},
      {with("force: on"), 6, "as in `force: {breaker: open}`"},
      {with("force: {breaker: on}"), 6, "write `open` to refuse every call"},
      {with("force: {breaker: off}"), 6, "`closed` to refuse none"},
      {with("force: {fallback: on}"), 6, "`stock` has no `fallback`"},
      {with("force: {fallback: on}\nfallback: [stale: 5]"), 7, "needs its unit"},
      {with("routes:\n- {match: /a, force: {fallback: on}}"), 7, "`/a` has no `fallback`"},
  });
  EXPECT_THAT(problems_in(with("hedge: {tied: true}"), Purpose::library), IsEmpty());
  EXPECT_THAT(problems_in(with("hedge: off") + "defaults: {hedge: {tied: true}}"), IsEmpty());
}

TEST(Problems, WithTrustPeersAndZones) {
  expect_each(
      {
          {with("trust:"), 6, "has no value"},
          {with("trust: 10.0.0.0/33"), 6, "from 0 to 32"},
          {with("trust: 10.0.0.0/"), 6, "from 0 to 32"},
          {with("trust: 'fd00::/129'"), 6, "from 0 to 128"},
          {with("trust: 10.0.0.1/8"), 6, "one address or its whole range"},
          {with("trust: 10.0.0.1:80"), 6, "without a port"},
          {with("trust: 10.0.0"), 6, "write an IP address"},
          {with("trust: 1234"), 6, "write an IP address"},
          {with("peers: [a:1]"), 6, "only in `inbound`"},
          {"inbound: {peers: [a:80, http://A]}", 1, "lists `a:80` twice"},
          {"inbound: {endpoints: [{zone: a}]}", 1, "without `address`"},
          {"inbound: {endpoints: [{adress: a:1, zone: a}]}", 1, "did you mean `address`?"},
          {"inbound: {endpoints: [{address: a:1, zone: a}, b:1]}", 1, "only some addresses a zone"},
      },
      Purpose::library);
}

/// d0 falls back to d1, and so on up to the last, which has `keys`. Each is on its number's line plus two.
std::string chain_of(int hops, const std::string& keys) {
  std::string text = "dependencies:\n";
  for (int i = 0; i < hops; ++i)
    text += "  d" + std::to_string(i) + ": {fallback: [dependency: d" + std::to_string(i + 1) + "]}\n";
  return text + "  d" + std::to_string(hops) + ": {" + keys + "}\n";
}

TEST(Problems, WithFallbacks) {
  const std::string spare = "  spare: {listen: h:1, endpoints: h:2}\n";
  expect_each(
      {
          {with("fallback: [stale]"), 6, "as in `- stale: 5m`"},
          {with("fallback: [stale: 0s]"), 6, "longer than zero"},
          {with("stale_ignores: [X-Trace, AUTHORIZATION]"), 6, "one user would get another's reply"},
          {with("stale_ignores: cookie"), 6, "one user would get another's reply"},
          {with("stale_ignores: Host"), 6, "one user would get another's reply"},
          {with("stale_ignores: X-API-Key"), 6, "one user would get another's reply"},
          {with("stale_ignores: X-*"), 6, "no wildcards"},
          {with("fallback:\n- stale: 1m\n- dependency: spar") + spare, 8, "did you mean `spare`?"},
          {"inbound: {fallback: [dependency: inbound]}", 1, "there is no dependency `inbound`"},
          {with("fallback:\n- static: {}\n- stale: 1m"), 8, "put `static` last"},
          {with("") + "defaults: {fallback: [static: {}, static: {}]}", 7, "put `static` last"},
          {with("routes: [{match: POST, fallback: [static: {}, dependency: spare]}]") + spare, 6,
           "never reach"},
          {chain_of(0, "fallback: [dependency: d0]"), 2, "fallbacks loop: `d0` -> `d0`;"},
          {"defaults: {fallback: [dependency: b]}\ndependencies: {a: {}, b: {}}", 1, "give `b` another"},
          {chain_of(3, "routes: [{match: GET, fallback: [dependency: d1]}]"), 5,
           "fallbacks loop: `d1` -> `d2` -> `d3` -> `d1`;"},
          {chain_of(5, ""), 2, "`d0` -> `d1` -> `d2` -> `d3` -> `d4` -> `d5`; shorten"},
          {with("fallback: [dependency: b]") + "  b: {listen: h:1, endpoints: localhost:7001}", 7,
           "would loop"},
          {"dependencies:\n  a: {listen: h:1, endpoints: h:2}\n  b: {listen: h:2, fallback: [dependency: a]}",
           3, "behind the fallback `a` leads back here"},
      },
      Purpose::library);
  EXPECT_THAT(problems_in(chain_of(4, ""), Purpose::library), IsEmpty());
  EXPECT_THAT(problems_in(with("fallback: [static: {}, dependency: spare]") + spare), IsEmpty());
  EXPECT_THAT(problems_in(with("routes: [{match: /a, fallback: [static: {}, dependency: spare]}]") + spare),
              IsEmpty());
  EXPECT_THAT(problems_in(with("stale_ignores: [baggage]")), IsEmpty());
}

TEST(Problems, WithRoutesThatOthersShadow) {
  const auto both = [](const std::string& first, const std::string& second) {
    return with("routes:\n- match: '" + first + "'\n- match: '" + second + "'");
  };
  for (const auto& [wide, narrow] : {std::pair{"/*", "POST /pay"},
                                     {"/*", "POST"},
                                     {"GET", "GET /a"},
                                     {"/a", "PUT /a"},
                                     {"/a/*", "/a/*/b"},
                                     {"*.png", "GET /a/*.png"},
                                     {"/[a]/*", "/[a]/b"}}) {
    expect_each(
        {{both(wide, narrow), 8, "because `" + std::string{wide} + "` of line 7 takes all its requests"}});
    EXPECT_THAT(problems_in(both(narrow, wide)), IsEmpty()) << wide;
  }
  for (const auto& [first, second] :
       {std::pair{"GET /*", "/pay"}, {"/a/*", "/a"}, {"/a*", "*a"}, {"/[a]*", "/a"}}) {
    EXPECT_THAT(problems_in(both(first, second)), IsEmpty()) << first;
  }
}

TEST(Problems, OfNewcomersShowWhatToWrite) {
  const std::string endpoints = "inbound:\n  endpoints:\n    ";
  expect_each(
      {
          {with("routes: [match: GET /users/:id]"), 6, "write * for the part that varies"},
          {with("routes: [match: /users/<id>]"), 6, "write * for the part that varies"},
          {with("routes: [path: /a]"), 6, "did you mean `match`?"},
          {with("retry: {statuses: [503, 399]}"), 6, "from 400 to 599"},
          {with("retry: 3"), 6, "write `retry: {attempts: 3}`"},
          {with("bulkhead: 10"), 6, "write `bulkhead: {limit: 10}`"},
          {with("rate_limit: 100/s"), 6, "write `rate_limit: {rate: 100/s}`"},
          {with("retries: 3"), 6, "did you mean `retry`?"},
          {with("circuitBreaker: on"), 6, "did you mean `breaker`?"},
          {with("retry: {max_attempts: 3}"), 6, "did you mean `attempts`?"},
          {with("max-attempts: 3"), 6, "did you mean `retry: {attempts: ...}`?"},
          {with("rate_limit: {limit: 3/s}"), 6, "did you mean `rate`?"},
          {with("retry: {enabled: false}"), 6, "write `retry: off`"},
          {with("observe: true"), 6, "write `mode: observe`"},
          {with("breaker: {observe: true}"), 6, "write `mode: observe`"},
          {with("bulkhead: {limit: auto}"), 6, "write `limit: adaptive`"},
          {with("bulkhead: {limit: {adaptive: true}}"), 6, "write `limit: adaptive`"},
          {with("bulkhead: {adaptive: true}"), 6, "write `limit: adaptive`"},
          {with("retry: {attempt_timeout: auto}"), 6, "write `attempt_timeout: adaptive`"},
          {with("bulkhead: {per: {header: X-Tenant}}"), 6, "write `header:X-Tenant`"},
          {with("tenants: {a: {rate_limit: {rate: 1/s}}}"), 6, "write `rate:` here"},
          {with("fallback: [static: '[]']"), 6, "write `static: {body: ...}`"},
          {with("fallback: [static: []]"), 6, "write `static: {body: ...}`"},
          {with("hedge: tied"), 6, "write `hedge: {tied: true}`"},
          {with("") + "admin_token: secret", 7, "BALLAST_ADMIN_TOKEN"},
          {endpoints + "- {host: a:1, az: b}", 3, "`address` and `zone`"},
          {endpoints + "- {address: a:1, az: b}", 3, "did you mean `zone`?"},
          {with("timeout = 2s"), 6, "use a colon"},
          {with("timeout = 2s\nretry: on"), 6, "use a colon"},
          {with("retry:\n  attempts=2"), 7, "use a colon"},
          {"service = orders\n", 1, "use a colon"},
          {with("") + "access_log: ~/x.log", 7, "`~` is not expanded"},
          {endpoints + "-127.0.0.1:28101", 3, "put a space after the dash"},
          {endpoints + "-a:1\n    -b:1", 3, "put a space after the dash"},
          {endpoints + "- a:1\n    -b:1\n", 4, "put a space after the dash"},
          {endpoints + "- 127.0.0.1: 28101", 3, "as host:port"},
          {endpoints + "- host: a\n      port: 1", 3, "as host:port"},
          {endpoints + "$URL", 3, "a variable needs braces"},
      },
      Purpose::library);
  EXPECT_THAT(problems_in(with("routes: [match: POST /v1/items:batch]\ntimeout: 1s\n"
                               "retry: {attempt_timeout: 5s}\nbreaker: {slow_call: 5s}")),
              IsEmpty());
}

TEST(Problems, WithNamesAndListeners) {
  expect_each(
      {
          {"dependencies: {inbound: {}}", 1, "cannot be named `inbound`"},
          {R"(dependencies: {"a\e": {}})", 1, R"(`a\x1B`: it holds a line break or another control)"},
          {"dependencies: {caf\xE9: {}}", 1, R"(`caf\xE9`: it is not valid UTF-8)"},
          {"dependencies: {a\xED\xA0\x80: {}}", 1, "not valid UTF-8"},
          {"inbound:\n  endpoints:\n  - a:80\n  - http://A", 4, "lists `a:80` twice"},
          {with("") + "admin: localhost:7001", 7, "which `stock` takes on line 4"},
          {with("") + "inbound: {listen: 0.0.0.0:7001}", 7, "`inbound` cannot listen on 0.0.0.0:7001"},
          {with("") + "admin: a:1\nprobe: a:1", 8, "`probe` cannot listen"},
          {"inbound: {listen: 0.0.0.0:1, endpoints: localhost:1}", 1, "would loop"},
          {"dependencies:\n  a: {listen: h:1, endpoints: h:2}\n  b: {listen: h:2, endpoints: h:1}", 3,
           "where `a` listens"},
      },
      Purpose::library);
  EXPECT_THAT(problems_in("service: s\ninbound: {listen: 0.0.0.0:80, endpoints: db:80}"), IsEmpty());
}

TEST(Problems, WithYaml) {
  expect_each({
      {"", 1, "the file is empty"},
      {"# nothing\n", 1, "the file is empty"},
      {",", 1, "stray"},
      {"a:\n\tb: 1\n", 2, "indented with a tab"},
      {"a: 1\rb: 2\r", 1, "carriage return"},
      {"a:\u00A01\nb: 2\n", 1, "no-break space"},
      {"```yaml\na: 1\n```\n", 1, "Markdown fence"},
      {with("timeout:1s\nretry: on"), 6, "put a space after the colon"},
      {with("retry: {attempts: 2\ntimeout: 1s"), 6, "closing bracket"},
      {with("fallback:\n- static:\n    body: 'a\ntimeout: 1s"), 8, "never closed"},
      {with("fallback:\n- static:\n    body: 'a\ntimeout: 1s") + "  ", 8, "never closed"},
      {with("") + "admin: [::1]:80\n", 7, "put an IPv6 address in quotes"},
      {with("") + "---\nservice: b", 7, "a second YAML document"},
      {with("timeout: *a"), 6, "no anchor above"},
      {with("timeout: !env 1s"), 6, "the YAML tag `!env`"},
      {with("<<: 1"), 6, "merges only mappings"},
      {R"({"service": "\ud83d\ude00"})", 1, "write the character itself"},
  });
}

TEST(Problems, PastTheLimits) {
  std::string bomb = "x-: [&a a";
  for (char name = 'b'; name <= 'z'; ++name) {
    const auto previous = static_cast<char>(name - 1);
    bomb += {',', '&', name, ' ', '[', '*', previous, ',', '*', previous, ']'};
  }
  expect_each(
      {
          {std::string((std::size_t{2} << 20U) + 1, '#'), 1, "larger than the limit of 2 MiB"},
          {std::string(5000, '['), 1, "nested more than 32 deep"},
          {"a: &a {<<: *a}", 1, "inside the value that it names"},
          {bomb + "]", 1, "aliases expand to more than 16 MiB"},
          {"inbound: {endpoints: [" + numbered(10'001, "h", ":1,") + "]}", 1, "must number at most 10000"},
          {"defaults: {fallback: {static: {body: " + std::string(100'000, 'a') + "}}}\ndependencies: {" +
               numbered(1000, "d", ": {},") + "}",
           2, "inherit more than 64 MiB"},
      },
      Purpose::library);
  EXPECT_EQ(problems_in(numbered(1100, "k", ": 1\n")).back(), "1000: stopped after 1000 problems");
}

TEST(Problems, WithThePath) {
  const std::filesystem::path folder = std::filesystem::path{BALLAST_REFERENCE}.parent_path();
  for (const auto& [path, cause] :
       {std::pair{folder, "Is a directory"}, {folder / "absent.yaml", "No such file"}}) {
    const auto file = load(path);
    ASSERT_FALSE(file);
    EXPECT_THAT(to_string(file.error().at(0)), HasSubstr(path.string() + ": cannot be read: " + cause));
  }
}

}  // namespace
}  // namespace ballast::config

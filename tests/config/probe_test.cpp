#include "ballast/config/probe.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "samples.hpp"

namespace ballast::config {
namespace {

using namespace std::chrono_literals;

std::optional<Probe> health_check(const std::string& value) {
  return parse(with("health_check: " + value), "").value().dependencies.at(0).health_check;
}

/// A probe that names its own target, or its first problem.
Parsed<Probe> own_probe(std::string_view text) {
  Report report{""};
  const ValuePtr root = read_document(text, report);
  const Field field{.node = root.get(), .key = "readiness", .line = 1, .report = &report};
  Probe probe;
  Lines lines;
  if (probe_keys(Place::health_check).read(field, probe, lines)) check_probe(field, lines);
  if (!report.empty()) return std::unexpected{report.sorted().front().message};
  return probe;
}

TEST(HealthCheck, HasShortFormsAndLongOnes) {
  EXPECT_EQ(health_check("off"), std::nullopt);
  EXPECT_EQ(health_check("/ready?deep=1"), Probe{.path = "/ready?deep=1"});
  EXPECT_EQ(health_check("tcp"), health_check("{tcp: true}"));
  EXPECT_EQ(health_check("grpc"), Probe{.way = Probe::Way::grpc});
  EXPECT_EQ(health_check("{grpc: true}"), health_check("grpc"));
  EXPECT_EQ(health_check("{grpc: shop.Stock}")->service, "shop.Stock");
  EXPECT_EQ(health_check("{http: /a, port: 81, interval: 5s, timeout: 2s, failures: 1, successes: 4, "
                         "statuses: 401, headers: {X-A: b}}"),
            (Probe{.address = {.port = 81},
                   .path = "/a",
                   .headers = {{"X-A", "b"}},
                   .statuses = {401},
                   .interval = 5s,
                   .timeout = 2s,
                   .rule = {.failures = 1, .successes = 4}}));
}

TEST(HealthCheck, NamesWhatIsWrong) {
  for (const auto& [value, message] : {std::pair{"on", "must say how to check"},
                                       {"{}", "exactly one of"},
                                       {"{http: /a, tcp: true}", "exactly one of"},
                                       {"http://db/ready", "only the path"},
                                       {"{http: '/a b'}", "as it is sent"},
                                       {"{path: /a}", "did you mean `http`"},
                                       {"{tcp: 81}", "add `port`"},
                                       {"{grpc: false}", "or remove it"},
                                       {"{tcp: true, port: 70000}", "65535"},
                                       {"{tcp: true, statuses: 200}", "only to `http`"},
                                       {"{tcp: true, interval: 1ms}", "at least 10ms"},
                                       {"{tcp: true, failures: 0}", "at least 1"},
                                       {R"({http: /, headers: {A: "b\r\nC: d"}})", "headers.A"}}) {
    EXPECT_THAT(
        problems_in(with(std::string{"health_check: "} + value)),
        testing::ElementsAre(testing::AllOf(testing::StartsWith("6: "), testing::HasSubstr(message))));
  }
  EXPECT_THAT(
      problems_in("service: s\ninbound: {listen: h:1, endpoints: unix:/a, health_check: {tcp: on, port: 1}}"),
      testing::ElementsAre(testing::HasSubstr("Unix socket")));
}

TEST(Probe, NamesItsOwnTarget) {
  const Address local{.host = "127.0.0.1", .port = 3000};
  EXPECT_EQ(own_probe("http: http://127.0.0.1:3000/Ready?a=http://b"),
            (Probe{.address = local, .path = "/Ready?a=http://b"}));
  EXPECT_EQ(own_probe("http: 127.0.0.1:3000/?a=http://b")->path, "/?a=http://b");
  EXPECT_EQ(own_probe("{http: https://db, verify: false}"),
            (Probe{.address = {.host = "db", .port = 443, .secure = true}, .verify = false}));
  EXPECT_EQ(own_probe("http: unix:/run/a.sock:/ready"),
            (Probe{.address = {.path = "/run/a.sock"}, .path = "/ready"}));
  EXPECT_EQ(own_probe("tcp: 127.0.0.1:3000"), (Probe{.way = Probe::Way::tcp, .address = local}));
  EXPECT_EQ(own_probe("grpc: 127.0.0.1:3000/shop.Stock"),
            (Probe{.way = Probe::Way::grpc, .address = local, .service = "shop.Stock"}));
  EXPECT_THAT(own_probe("http: /ready").error(), testing::HasSubstr("write a whole URL"));
  EXPECT_THAT(own_probe("tcp: 3000").error(), testing::HasSubstr("both host and port"));
  EXPECT_THAT(own_probe("tcp: db:1/ready").error(), testing::HasSubstr("only host:port"));
}

}  // namespace
}  // namespace ballast::config

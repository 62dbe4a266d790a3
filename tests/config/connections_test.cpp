#include <cstdlib>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "samples.hpp"

namespace ballast::config {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Dependency reaching(const std::string& endpoints, const std::string& more = "") {
  const std::string text =
      "service: s\ndependencies:\n  a: {listen: h:1, endpoints: " + endpoints + more + "}";
  return parse(text, "/etc/orders/ballast.yaml").value().dependencies.at(0);
}

std::string behind_gateway(const std::string& routes) {
  return "service: s\ndependencies: {orders: {endpoints: h:2}}\ngateway:\n  listen: h:1\n  routes: " + routes;
}

void expect_problem(const std::string& text, const std::string& message) {
  EXPECT_THAT(problems_in(text), ElementsAre(HasSubstr(message))) << text;
}

TEST(Endpoints, MayBeSecureOrUnixSockets) {
  EXPECT_THAT(
      reaching("[HTTPS://API.example/, 'https://[::1]', https://b:80, unix:/run/A.sock]")
          .rules.policy.endpoints,
      ElementsAre("https://api.example:443", "https://[::1]:443", "https://b:80", "unix:/run/A.sock"));
  expect_problem(with("") + "inbound: {listen: unix:a.sock, endpoints: h:2}", "absolute path");
  expect_problem(with("") + "inbound: {listen: unix:/a, endpoints: unix:/a}", "would loop");
  expect_problem(with("") + "inbound: {listen: https://h:1, endpoints: h:2}", "set `tls`");
  expect_problem(with("") + "inbound: {listen: h:1, endpoints: https://h/v1}", "no path");
}

TEST(Endpoints, OverTlsAreToldNothingOfTheChainUnlessAsked) {
  EXPECT_FALSE(reaching("https://b", ", routes: [match: /a]").routes.at(0).rules.propagate);
  EXPECT_TRUE(reaching("https://b", ", propagate: true").rules.propagate);
}

TEST(Tls, FindsItsFilesBesideTheConfiguration) {
  const Dependency secured = reaching("https://b",
                                      ", tls: {certificate: a.pem, key: /k.pem, client_ca: ca.pem}, "
                                      "trust: [10.0.0.0/8, orders, spiffe://shop/web]");
  EXPECT_EQ(secured.tls.certificate, "/etc/orders/a.pem");
  EXPECT_EQ(secured.tls.key, "/k.pem");
  EXPECT_TRUE(secured.tls.requires_client_certificate);
  EXPECT_THAT(secured.trusted_names, ElementsAre("orders", "spiffe://shop/web"));
}

TEST(Tls, ThatWouldHaveNoEffectIsRefused) {
  expect_problem(with("tls: on"), "needs both");
  expect_problem(with("tls: {certificate: a, key: b, client_certificates: required}"), "needs `client_ca`");
  expect_problem(with("trust: [orders.example]"), "only a client certificate can prove");
  expect_problem(with("endpoint_tls: {ca: a}"), "only to https://");
}

TEST(Gateway, RoutesMustLeadSomewhereAndApply) {
  EXPECT_THAT(
      problems_in(behind_gateway("[{prefix: /a/, dependency: orders}, {prefix: /ab, dependency: orders}]")),
      testing::IsEmpty());
  expect_problem(behind_gateway("[{dependency: orders}, {host: a, dependency: orders}]"),
                 "would never apply");
  expect_problem(behind_gateway("[{host: a, dependency: order}, {dependency: orders}]"),
                 "did you mean `orders`?");
  expect_problem(behind_gateway("[{prefix: /a/*, dependency: orders}]"), "without `*`");
  expect_problem("service: s\ndependencies: {orders: {endpoints: h:2}}", "`orders` lacks `listen`");
}

// NOLINTBEGIN(concurrency-mt-unsafe): the tests have one thread
TEST(Variables, AreExpandedWithinValuesAndStayText) {
  ::setenv("BALLAST_TEST_HOST", "db", 1);
  ::setenv("BALLAST_TEST_TEXT", "a: [b] # ${c}\n", 1);
  const Dependency read = reaching("[${BALLAST_TEST_HOST}:${BALLAST_TEST_UNSET:-80}]",
                                   ", fallback: [static: {body: '${BALLAST_TEST_TEXT}$${x} $5'}]");
  EXPECT_THAT(read.rules.policy.endpoints, ElementsAre("db:80"));
  EXPECT_EQ(std::get<StaticReply>(read.rules.fallback.at(0)).body, "a: [b] # ${c}\n${x} $5");
  EXPECT_THAT(problems_in(with("# ${BALLAST_TEST_UNSET}")), testing::IsEmpty());
  expect_problem(with("timeout: ${BALLAST_TEST_UNSET}"),
                 "6: the environment variable `BALLAST_TEST_UNSET` is not set");
  expect_problem(with("timeout: ${a b}"), "write a variable as");
}

TEST(Variables, MayBringTheStoresPassword) {
  ::setenv("BALLAST_TEST_URL", "postgres://me:sesame@db/a", 1);
  ::setenv("BALLAST_TEST_WORD", "sesame", 1);
  for (const std::string store : {"${BALLAST_TEST_URL}", "postgres://me:${BALLAST_TEST_WORD}@db/a"})
    EXPECT_EQ(parse(with("") + "store: " + store, "").value().store, "postgres://me:sesame@db/a");
  expect_problem(with("") + "store: postgres://me:sesame@${BALLAST_TEST_WORD}/a", "PGPASSWORD");
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace
}  // namespace ballast::config

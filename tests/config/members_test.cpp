#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "samples.hpp"

namespace ballast::config {
namespace {

/// `members` is on line 3.
std::string member_with(const std::string& keys, const std::string& listen = "10.0.0.5:8080") {
  return "service: s\ninbound: {listen: " + listen + ", endpoints: h:2}\nmembers: {" + keys + "}\n";
}

Members members_of(const std::string& text) {
  return parse(text, "/etc/orders/ballast.yaml").value().members;
}

void expect_only(const std::string& text, const std::string& line, const std::string& message) {
  using namespace testing;
  EXPECT_THAT(problems_in(text), ElementsAre(AllOf(StartsWith(line + ":"), HasSubstr(message)))) << text;
}

TEST(Members, AdvertiseWhereInboundListensUnlessToldOtherwise) {
  const auto advertised = [](const std::string& keys, const std::string& listen) {
    return to_string(members_of(member_with(keys, listen)).advertise);
  };
  EXPECT_EQ(advertised("coordinator: 'etcd://e:2379'", "10.0.0.5:8080"), "10.0.0.5:8080");
  EXPECT_EQ(advertised("gossip: 10.0.0.6:7946", "0.0.0.0:8080"), "10.0.0.6:8080");
  EXPECT_EQ(advertised("gossip: 0.0.0.0:1, advertise_gossip: '[fd00::1]:1'", "0.0.0.0:80"), "[fd00::1]:80");
  EXPECT_EQ(advertised("gossip: 10.0.0.6:1", "10.0.0.5:443, tls: {certificate: c, key: k}"),
            "https://10.0.0.5:443");
  EXPECT_EQ(advertised("gossip: 10.0.0.6:1, advertise: pod-1:80", "unix:/a"), "pod-1:80");
}

TEST(Members, FindTheirFilesBesideTheConfiguration) {
  EXPECT_EQ(members_of(member_with("gossip: 10.0.0.5:1, key_file: keys")).key_file, "/etc/orders/keys");
  EXPECT_EQ(members_of(member_with("coordinator: sqlite:m.db")).coordinator, "sqlite:/etc/orders/m.db");
}

TEST(Members, ThatCannotWorkAreRefusedWithTheirLine) {
  for (const auto& [keys, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "needs either `gossip"},
           {"gossip: 10.0.0.5:1, coordinator: sqlite:a", "keep only one"},
           {"gossip: host:1", "an IP address and not a name"},
           {"gossip: 0.0.0.0:1", "add `advertise_gossip`"},
           {"gossip: 10.0.0.5:1, advertise: 0.0.0.0:80", "other hosts can reach"},
           {"gossip: 10.0.0.5:1, ttl: 5s", "applies only to `coordinator`"},
           {"gossip: 10.0.0.5:1, key: secret", "BALLAST_GOSSIP_KEY"},
           {"gossip: 10.0.0.5:1, interval: 0s", "from 20ms"},
           {"gossip: 10.0.0.5:1, phi: 0", "from 1 to 100"},
           {"gossip: 10.0.0.5:1, zone: " + std::string(250, 'z'), "255 bytes"},
           {"coordinator: sqlite:a, seeds: h:1", "applies only to `gossip`"},
           {"coordinator: redis://h", "etcd://HOST:PORT"},
           {"coordinator: postgres://u:secret@h/d", "holds a password"}}) {
    expect_only(member_with(keys), "3", message);
    EXPECT_FALSE(problems_in(member_with(keys)).at(0).contains("secret"));
  }
  expect_only(member_with("coordinator: sqlite:a", "0.0.0.0:80"), "3", "add `advertise`");
  expect_only(member_with("gossip: 10.0.0.5:1", "127.0.0.1:80"), "3", "add `advertise`");
}

TEST(Service, TakesThePlaceOfEndpoints) {
  const std::string caller = "service: s\ndependencies:\n  a: {listen: h:1, service: stock}\n";
  const std::string members = "members: {gossip: 10.0.0.5:1}\n";
  EXPECT_EQ(parse(caller + members, "").value().dependencies.at(0).service, "stock");
  EXPECT_THAT(problems_in(caller, Purpose::library), testing::IsEmpty());
  expect_only(caller, "3", "needs `members`");
  expect_only(with("service: stock") + members, "6", "keep only one");
  expect_only(caller + members + "inbound: {listen: 10.0.0.5:2, service: s}", "5", "needs `endpoints`");
}

}  // namespace
}  // namespace ballast::config

#include "ballast/yaml.hpp"

#include <fstream>

#include <unistd.h>

#include "support.hpp"

namespace ballast {
namespace {

using testing::AllOf;
using testing::HasSubstr;

auto load_text(std::string_view text, const PolicyOptions& options = {}) {
  const std::filesystem::path path = testing::TempDir() + std::to_string(getpid()) + "-ballast.yaml";
  std::ofstream{path} << text;
  auto policies = load_policies(path, options);
  std::filesystem::remove(path);
  return policies;
}

constexpr std::string_view with_routes = R"(
defaults: {timeout: 2s}
dependencies:
  stock:
    bulkhead: {limit: 1}
    routes:
      - {match: GET /slow/*, timeout: 30s}
      - {match: GET /apart, bulkhead: {limit: 5}}
)";

TEST(Yaml, RoutesInheritAndShareTheLimitsThatTheyDoNotSet) {
  const Policies policies = load_text(with_routes, {.clock = ManualClock{}}).value();
  const Policy& slow = policies.at("stock", "GET /slow/*");
  EXPECT_EQ(*policies.at("stock").call(&Attempt::time_left), 2s);
  EXPECT_EQ(*slow.call(&Attempt::time_left), 30s);
  EXPECT_TRUE(policies.at("stock").call([&] {
    EXPECT_EQ(slow.call([] {}).reason(), Reason::bulkhead_full);
    EXPECT_TRUE(policies.at("stock", "GET /apart").call([] {}));
  }));
}

TEST(Yaml, ARouteOutlivesItsFile) {
  const Policy route = load_text(with_routes)->at("stock", "GET /slow/*");
  EXPECT_TRUE(route.call([] {}));
}

TEST(Yaml, AnUnknownNameListsTheKnownOnes) {
  EXPECT_THAT([] { static_cast<void>(load_text(with_routes)->at("stok")); },
              testing::ThrowsMessage<std::out_of_range>(AllOf(HasSubstr("'stok'"), HasSubstr("'stock'"))));
}

TEST(Yaml, GivesNoPolicyInPlaceOfAGuardOnWrites) {
  const Policies policies = load_text(R"(dependencies:
  bank: {idempotency: on}
  stock: {routes: [{match: PUT, fence: {lease: a}}]})")
                                .value();
  using testing::ThrowsMessage;
  EXPECT_THAT([&] { static_cast<void>(policies.at("bank")); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("ballast.yaml:2: `idempotency`")));
  EXPECT_THAT([&] { static_cast<void>(policies.at("stock", "PUT")); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("ballast.yaml:3: `fence`")));
  EXPECT_TRUE(policies.at("stock").call([] {}));
}

TEST(Yaml, GivesEveryProblemWithItsLine) {
  EXPECT_THAT(load_text("dependencies:\n  stock:\n    timeot: 1s\n    connect_timeout: 5\n").error(),
              AllOf(HasSubstr("ballast.yaml:3:"), HasSubstr("ballast.yaml:4:")));
}

}  // namespace
}  // namespace ballast

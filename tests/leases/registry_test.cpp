#include "ballast/durable/members/last_good.hpp"
#include "ballast/durable/session.hpp"
#include "support.hpp"

namespace ballast::durable {
namespace {

class Registries : public OnEachStore {
 protected:
  [[nodiscard]] std::unique_ptr<Registry> connect() const {
    return must(open_registry(location(), long_enough));
  }
  [[nodiscard]] Registrations listed(Duration later = {}) {
    return must(reader->list({name}, start + later));
  }
  void SetUp() override {
    OnEachStore::SetUp();
    reader = connect();
  }

  const Instant start{1h};
  const Registration one{.service = name, .endpoint = "https://10.0.0.1:443", .zone = "a"};
  std::unique_ptr<Registry> reader;
};

class SqlRegistries : public Registries {};

INSTANTIATE_TEST_SUITE_P(Each, Registries, OnEachStore::kinds(), OnEachStore::name_of);
INSTANTIATE_TEST_SUITE_P(Each, SqlRegistries, testing::Values("SQLITE", "POSTGRES"), OnEachStore::name_of);

TEST_P(Registries, ListOnlyTheServicesThatAreAskedFor) {
  const auto member = connect();
  const auto stranger = connect();
  must(member->enrol(one, 1min));
  must(stranger->enrol({.service = name + "\"/x", .endpoint = "10.0.0.2:80"}, 1min));
  EXPECT_EQ(listed(), Registrations{one});
  must(member->withdraw());
  must(member->withdraw());
  EXPECT_EQ(listed(), Registrations{});
}

TEST_P(Registries, LetASuccessorTakeOverWithoutAGap) {
  const auto old = connect();
  const auto successor = connect();
  for (Registry* next : {old.get(), successor.get(), old.get(), successor.get()})
    must(next->enrol(one, 1min));
  must(old->withdraw());
  EXPECT_EQ(listed(), Registrations{one});
}

TEST_P(SqlRegistries, TimeLeasesByTheReadersClockWhateverTheStoresDoes) {
  must(connect()->enrol(one, 1min));
  EXPECT_EQ(listed(), Registrations{one});
  Session session{location(), long_enough};
  Duration later{};
  for (const std::int64_t step : {-3'600'000, 7'200'000}) {
    ASSERT_FALSE(session.transact(sql::Access::write, [&](sql::Connection& connection) {
      connection.run("UPDATE ballast_members SET renewed = renewed + $1 WHERE service = $2",
                     {step, sql::Bytes{name}});
    }));
    EXPECT_EQ(listed(later), Registrations{one});
    EXPECT_EQ(listed(later + 59s), Registrations{one});
    EXPECT_EQ(listed(later += 60s), Registrations{});
  }
}

TEST(LastGood, KeepsMembersThatCouldNotRenewAndTakesNewOnesAtOnce) {
  const Registration a{.endpoint = "a:1"};
  const Registration b{.endpoint = "b:1"};
  const Instant now{1h};
  LastGood view{5s, {a}};
  view.note_trouble();
  view.note({b}, now);
  view.note({b}, now + 4s);
  EXPECT_EQ(view.members(), (Registrations{a, b}));
  view.note({b}, now + 5s);
  EXPECT_EQ(view.members(), Registrations{b});
  view.note({}, now + 6s);
  EXPECT_EQ(view.members(), Registrations{});
}

}  // namespace
}  // namespace ballast::durable

#include "ballast/once/lease.hpp"

#include "support.hpp"

namespace ballast::durable {
namespace {

template <class T>
concept CanBeTested = requires { static_cast<bool>(std::declval<T>()); };
template <class T>
concept GivesAToken = requires { std::declval<T>().token(); };

static_assert(CanBeTested<Lease::Outcome&> && !CanBeTested<Lease::Outcome>);
static_assert(GivesAToken<const Lease&> && !GivesAToken<Lease>);
static_assert(std::movable<Lease> && !std::copyable<Lease>);

class LibraryLease : public OnEachStore {
 protected:
  [[nodiscard]] Lease::Options options() const { return {.store = location(), .name = name, .ttl = 20s}; }
};

INSTANTIATE_TEST_SUITE_P(, LibraryLease, OnEachStore::kinds(), OnEachStore::name_of);

std::optional<NoLease::Reason> obstacle(const Lease::Outcome& outcome) {
  return outcome ? std::nullopt : std::optional{outcome.error().reason};
}

TEST_P(LibraryLease, PassesToTheNextWhenItIsDestroyed) {
  std::stop_token ended;
  {
    const Lease first = Lease::acquire(options()).value();
    ended = first.stop_token();
    EXPECT_TRUE(first.held());
    EXPECT_EQ(first.token(), 1);
    EXPECT_EQ(first.why_ended(), "");
    EXPECT_EQ(obstacle(Lease::try_acquire(options())), NoLease::Reason::held);
    EXPECT_FALSE(ended.stop_requested());
  }
  EXPECT_TRUE(ended.stop_requested());
  auto second = Lease::try_acquire(options());
  ASSERT_TRUE(second);
  EXPECT_EQ(second->token(), 2);
  second->release();
  EXPECT_FALSE(second->held());
}

TEST_F(LeaseStores, AWaitEndsWithItsDeadlineOrItsStopToken) {
  const Lease::Options options{.store = location_of("SQLITE"), .name = name, .ttl = 1h};
  const Lease held = Lease::acquire(options).value();
  const auto deadline = std::chrono::steady_clock::now() + 50ms;
  EXPECT_EQ(obstacle(Lease::acquire(options, deadline)), NoLease::Reason::held);
  EXPECT_GE(std::chrono::steady_clock::now(), deadline);

  const std::jthread waiter{[&](std::stop_token stop) {
    EXPECT_EQ(obstacle(Lease::acquire(options, std::move(stop))), NoLease::Reason::stopped);
  }};
  std::this_thread::sleep_for(20ms);
}

TEST_F(LeaseStores, WhatCanNeverWorkIsRefusedWithoutWaiting) {
  const std::string store = location_of("SQLITE");
  for (const Lease::Options& options : std::initializer_list<Lease::Options>{
           {.store = store, .name = ""},
           {.store = store, .name = std::string(256, 'x')},
           {.store = store, .name = name, .ttl = 999ms},
           {.store = store, .name = name, .ttl = forever},
           {.store = store, .name = name, .holder = std::string(256, 'x')},
           {.store = "sqlite:" + (folder / "no/such.db").string(), .name = name},
           {.store = "leases.db", .name = name},
           {.store = "etcd://", .name = name},
           {.store = "etcd://127.0.0.1", .name = name},
           {.store = "etcd://127.0.0.1:99999", .name = name},
           {.store = "etcd://root:hunter2@127.0.0.1:1", .name = name}}) {
    const auto outcome = Lease::acquire(options);
    ASSERT_EQ(obstacle(outcome), NoLease::Reason::unusable) << options.store;
    EXPECT_FALSE(outcome.error().message.contains("hunter2"));
  }
}

}  // namespace
}  // namespace ballast::durable

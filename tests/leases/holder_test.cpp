// The threads of a holder and the loop of a candidate, against a store that the test plays.

#include <atomic>
#include <functional>

#include "ballast/durable/leases/candidate.hpp"
#include "support.hpp"

namespace ballast::durable {
namespace {

struct Script {
  std::function<Answer<std::optional<Grant>>(const Bid&)> grant{};
  std::function<Answer<bool>()> renew = [] { return true; };
  std::function<void(const Grant&)> release = [](const Grant&) {};
};

class PlayedStore final : public LeaseStore {
 public:
  explicit PlayedStore(Script script) : script_{std::move(script)} {}

  Answer<std::optional<Grant>> grant(const Bid& bid) override { return script_.grant(bid); }
  Answer<bool> renew(const Grant& /*grant*/) override { return script_.renew(); }
  Answer<void> release(const Grant& grant) override {
    script_.release(grant);
    return {};
  }
  Answer<std::vector<LeaseRecord>> list(std::string_view /*prefix*/) override { return {}; }
  Answer<std::int64_t> raise(std::string_view /*name*/, std::int64_t floor) override { return floor; }

 private:
  Script script_;
};

std::unique_ptr<LeaseStore> playing(Script script) {
  return std::make_unique<PlayedStore>(std::move(script));
}

/// Its first renewal is due at once, and it stands down after 30% of `ttl`.
Holder holder_at_half_time(Duration ttl, Script script) {
  return {playing(std::move(script)), Grant{.name = "job", .ttl = ttl, .token = 7},
          Tenure{ttl, std::chrono::steady_clock::now() - ttl / 2}};
}

TEST(Holder, StandsDownWhileARenewalBlocksAndIgnoresItsAnswer) {
  std::stop_source answer;
  Holder holder = holder_at_half_time(300ms, {.renew = [&] { return fires(answer.get_token()); }});
  EXPECT_TRUE(fires(holder.stop_token()));
  EXPECT_FALSE(holder.holds());
  answer.request_stop();
  must(holder.release());
  EXPECT_FALSE(holder.holds());
  EXPECT_EQ(holder.why_ended(), "it could not be renewed in time");
}

TEST(Holder, RetriesARenewalThatFailed) {
  std::stop_source retried;
  const Holder holder = holder_at_half_time(8s, {.renew = [&, tries = 0]() mutable -> Answer<bool> {
                                              if (++tries == 1)
                                                return std::unexpected{Failure{.message = "down"}};
                                              return retried.request_stop();
                                            }});
  EXPECT_TRUE(fires(retried.get_token()));
  EXPECT_TRUE(holder.holds());
}

TEST(Holder, StandsDownAtOnceWhenTheStoreSaysNo) {
  const Holder holder = holder_at_half_time(1h, {.renew = [] { return false; }});
  EXPECT_TRUE(fires(holder.stop_token()));
  EXPECT_TRUE(holder.why_ended().starts_with("the store has ended it"));
}

TEST(Holder, TellsTheWorkToStopBeforeItLetsAnotherIn) {
  std::stop_token work;
  std::vector<bool> stopped_at_release;
  {
    Holder holder = holder_at_half_time(
        1h, {.release = [&](const Grant&) { stopped_at_release.push_back(work.stop_requested()); }});
    work = holder.stop_token();
    must(holder.release());
  }
  EXPECT_EQ(stopped_at_release, std::vector{true});
}

TEST(Candidate, IsNeverToldThatItHoldsAGrantThatCameLate) {
  std::vector<std::int64_t> released;
  const auto slowly = [](const Bid& bid) {
    std::this_thread::sleep_for(bid.ttl / 2);
    return Grant{.name = bid.name, .ttl = bid.ttl, .token = 1};
  };
  const auto outcome = Candidate{.bid = {.name = "job", .ttl = 1s}, .deadline = Instant::min()}.acquire(
      playing({.grant = slowly, .release = [&](const Grant& grant) { released.push_back(grant.token); }}));
  ASSERT_FALSE(outcome);
  EXPECT_EQ(outcome.error().reason, NoLease::Reason::store_unavailable);
  EXPECT_EQ(released, std::vector<std::int64_t>{1});
}

TEST(Candidate, WaitsThroughAnOutageAndTellsEachObstacleOnce) {
  std::vector<std::string> told;
  const auto in_turn = [bids = 0](const Bid& /*bid*/) mutable -> Answer<std::optional<Grant>> {
    if (++bids <= 2) return std::nullopt;
    return std::unexpected{Failure{.message = bids <= 4 ? "down" : "wrong", .permanent = bids > 4}};
  };
  const Candidate candidate{.bid = {.name = "job", .ttl = 1s},
                            .on_wait = [&](const NoLease& why) { told.push_back(why.message); }};
  const auto outcome = candidate.acquire(playing({.grant = in_turn}));
  ASSERT_FALSE(outcome);
  EXPECT_EQ(outcome.error().reason, NoLease::Reason::unusable);
  EXPECT_EQ(told, (std::vector<std::string>{"another holds it", "down"}));
}

}  // namespace
}  // namespace ballast::durable

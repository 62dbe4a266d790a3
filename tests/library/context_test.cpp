#include <map>
#include <string>

#include "support.hpp"

namespace ballast {
namespace {

using Headers = std::map<std::string, std::string>;

HeaderWriter into(Headers& headers) {
  return [&headers](std::string_view name, std::string_view value) { headers[std::string{name}] = value; };
}

class Contexts : public InVirtualTime {
 protected:
  [[nodiscard]] Context read(Headers headers, Caller caller = Caller::untrusted) const {
    return Context::read([&](std::string_view name) { return headers[std::string{name}]; }, caller, clock);
  }

  [[nodiscard]] Headers written(const Context& context) const {
    Headers headers;
    context.write(into(headers), {}, clock);
    return headers;
  }
};

TEST_F(Contexts, TravelInTheHeadersOrInTheBaggageAlone) {
  Headers headers = written({.deadline = start + 800ms, .retries = 1, .priority = Priority::critical});
  clock.advance(1h);
  Headers baggage;
  baggage.insert(headers.extract("baggage"));
  for (const Headers& carried : {headers, baggage}) {
    const Context context = read(carried, Caller::trusted);
    EXPECT_EQ(context.deadline, clock.now() + 800ms);
    EXPECT_EQ(context.retries, 1);
    EXPECT_EQ(context.priority, Priority::critical);
  }
}

TEST_F(Contexts, ForgedHeadersGainNothingHereOrFurtherOn) {
  const Context forged = read(
      {{"Ballast-Timeout", "99999999999999"}, {"Ballast-Retries", "200"}, {"Ballast-Priority", "critical"}});
  EXPECT_EQ(forged.priority, Priority::normal);
  EXPECT_EQ(written(forged).at("Ballast-Retries"), written({}).at("Ballast-Retries"));
  const auto result = make().call({.safety = read_only, .context = forged}, [&](const Attempt& attempt) {
    EXPECT_EQ(attempt.deadline, start + 10s);
    EXPECT_EQ(attempt.context().retries, 0);
    return flaky();
  });
  EXPECT_EQ(result.attempts(), 3);
}

TEST_F(Contexts, BindTheCallsThatAreMadeWithThem) {
  const Context context = read({{"baggage", "ballast=r0.t100"}});
  EXPECT_EQ(make().call({.safety = read_only, .context = context}, flaky).attempts(), 1);
  clock.advance(100ms);
  const auto late = make().call({.context = context}, flaky);
  EXPECT_TRUE(late.reason() == Reason::timeout && late.attempts() == 0);
}

TEST_F(Contexts, AnAttemptWritesWhatIsLeftAndKeepsOtherBaggage) {
  Headers headers;
  EXPECT_TRUE(make({.timeout = 1s}).call({.priority = Priority::sheddable}, [&](const Attempt& attempt) {
    clock.advance(300ms);
    attempt.write_headers(into(headers), "user=7,ballast=r9.t5000");
  }));
  EXPECT_EQ(headers, (Headers{{"Ballast-Timeout", "700"},
                              {"Ballast-Retries", "2"},
                              {"Ballast-Priority", "sheddable"},
                              {"baggage", "ballast=r2.t700.p0,user=7"}}));
}

TEST_F(Contexts, NestedPoliciesShareOneAllowance) {
  const Policy outer = make();
  const Policy inner = make();
  const auto result = outer.call(read_only, [&](const Attempt& attempt) {
    EXPECT_EQ(inner.call({.safety = read_only, .context = attempt.context()}, flaky).attempts(), 1);
    return flaky();
  });
  EXPECT_EQ(result.attempts(), 3);
}

}  // namespace
}  // namespace ballast

#include "ballast/demo/scene.hpp"

namespace ballast::demo {
namespace {

using namespace std::chrono_literals;

Reaction fail_sometimes(Moment moment) { return {.status = moment.luck < 0.2 ? 503U : 200U}; }

Reaction crawl(Moment /*moment*/) { return {.work = 300ms}; }

Reaction hang_for_a_while(Moment moment) {
  return moment.progress > 0.15 && moment.progress < 0.75 ? Reaction{.work = forever} : Reaction{};
}

Reaction labour(Moment /*moment*/) { return {.work = 40ms}; }

Reaction fail_always(Moment /*moment*/) { return {.status = 503, .work = 1ms}; }

Reaction stall_sometimes(Moment moment) {
  return {.work = moment.luck < 0.02 ? Duration{300ms} : 3ms + scaled(4ms, moment.luck)};
}

}  // namespace

const std::vector<Scene>& all_scenes() {
  static const std::vector<Scene> scenes{
      {
          .name = "flaky",
          .title = "Flaky replies",
          .trouble = "Three replicas each answer one request in five with 503.",
          .replicas = {{.react = fail_sometimes}, {.react = fail_sometimes}, {.react = fail_sometimes}},
          .policy = {"retry: {attempts: 3, backoff: 10ms, budget: 30%}"},
          .remark = "Retries buy success with time and extra load. The budget caps that load.",
      },
      {
          .name = "dead",
          .title = "A dead replica",
          .trouble = "One of three replicas refuses every connection.",
          .replicas = {{}, {}, {.dead = true}},
          .policy = {"# Nothing but the addresses: the defaults do this."},
          .remark = "A request that was never sent moves to another replica at once.",
      },
      {
          .name = "slow",
          .title = "A slow replica",
          .trouble = "One of three replicas takes 300 ms where the others take 5.",
          .replicas = {{}, {}, {.react = crawl}},
          .calls_per_second = 300,
          .policy = {"# Nothing but the addresses: the defaults do this."},
          .remark = "Calls go to the quick replicas. The slow one gets a trial now and then.",
      },
      {
          .name = "hang",
          .title = "A hang",
          .trouble = "The service stops answering for 60% of the scene, then recovers.",
          .replicas = {{.react = hang_for_a_while}},
          .policy = {"timeout: 200ms", "breaker: {window: 20, open_for: 300ms}",
                     R"(fallback: [static: {body: '{"stock": null}'}])"},
          .remark = "The shorter timeout sets the p99, the breaker cuts the load, and the fallback answers.",
      },
      {
          .name = "overload",
          .title = "Overload",
          .trouble = "Four workers can serve 100 requests a second, and finish even abandoned ones.",
          .replicas = {{.react = labour, .workers = 4}},
          .policy = {"bulkhead: {limit: 8}"},
          .remark = "Ballast adds no capacity. It refuses the excess, so that the rest is served in time.",
      },
      {
          .name = "storm",
          .title = "A retry storm",
          .trouble = "A service three hops down answers only 503, and every hop makes three attempts.",
          .replicas = {{.react = fail_always}},
          .calls_per_second = 100,
          .hops = 3,
          .plain_attempts = 3,
          .policy = {"retry: {attempts: 3}", "breaker: off   # so that only the retries are compared"},
          .remark =
              "Plain retries multiply. Sidecars share one allowance through `baggage`, within a budget.",
      },
      {
          .name = "tail",
          .title = "The tail",
          .trouble = "On each of three replicas, one request in fifty stalls for 300 ms.",
          .replicas = {{.react = stall_sometimes}, {.react = stall_sometimes}, {.react = stall_sometimes}},
          .calls_per_second = 300,
          .policy = {"hedge: {after: p95}"},
          .remark = "A read that is slower than most is also sent to another replica. The first reply wins.",
      },
      {
          .name = "pay",
          .title = "Lost replies",
          .trouble = "One receipt in five is lost on its way back, so on both sides the caller pays again.",
          .replicas = {{}},
          .calls_per_second = 100,
          .plain_attempts = 5,
          .lost_receipts = 0.2,
          .policy = {"idempotency: on   # with `store: sqlite:FILE`"},
          .remark = "Each payment has an Idempotency-Key. A repeat gets the first receipt from the store.",
      },
  };
  return scenes;
}

}  // namespace ballast::demo

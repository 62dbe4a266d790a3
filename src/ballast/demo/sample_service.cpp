#include "ballast/demo/sample_service.hpp"

#include <algorithm>

#include "ballast/core/random.hpp"
#include "ballast/demo/delayed_reply.hpp"
#include "ballast/demo/loopback_server.hpp"

namespace ballast::demo {

class SampleService::LiveReplica final : http::Service {
 public:
  LiveReplica(net::Loop& loop, const Replica& replica, const Timetable& timetable, Charges& charges,
              std::uint64_t seed)
      : loop_{loop},
        replica_{replica},
        timetable_{timetable},
        charges_{charges},
        random_{seed},
        busy_until_(replica.workers.value_or(0)),
        server_{loop, *this} {}

  [[nodiscard]] std::uint16_t port() const { return server_.port(); }
  [[nodiscard]] std::size_t requests() const { return requests_; }

 private:
  std::unique_ptr<http::Handler> serve(http::ServerStream& stream) override {
    ++requests_;
    const std::string key{stream.request().value_of("Idempotency-Key")};
    if (!key.empty()) ++charges_[key];
    const Reaction reaction =
        replica_.react({.progress = timetable_.progress(loop_.now()), .luck = random_.fraction()});
    return std::make_unique<DelayedReply>(stream, reaction.status, book(reaction.work));
  }

  /// Gives the work to the worker who is free first, and returns when it will be done.
  Instant book(Duration work) {
    if (busy_until_.empty()) return after(loop_.now(), work);
    Instant& worker = *std::ranges::min_element(busy_until_);
    return worker = after(std::max(worker, loop_.now()), work);
  }

  net::Loop& loop_;
  Replica replica_;
  const Timetable& timetable_;
  Charges& charges_;
  Random random_;
  std::vector<Instant> busy_until_;
  std::size_t requests_ = 0;
  LoopbackServer server_;
};

SampleService::SampleService(net::Loop& loop, const std::vector<Replica>& replicas,
                             const Timetable& timetable) {
  for (const Replica& replica : replicas) {
    ports_.push_back(replica.dead
                         ? dead_.emplace_back().number()
                         : live_.emplace_back(loop, replica, timetable, charges_, ports_.size() + 1).port());
  }
}

SampleService::~SampleService() = default;

std::size_t SampleService::requests() const {
  std::size_t sum = 0;
  for (const LiveReplica& replica : live_) sum += replica.requests();
  return sum;
}

std::size_t SampleService::charged_again() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(charges_, [](const auto& key) { return key.second > 1; }));
}

}  // namespace ballast::demo

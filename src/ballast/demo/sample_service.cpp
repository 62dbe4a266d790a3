#include "ballast/demo/sample_service.hpp"

#include <algorithm>

#include "ballast/core/random.hpp"
#include "ballast/http/server.hpp"
#include "ballast/net/address.hpp"
#include "ballast/net/listener.hpp"

namespace ballast::demo {
namespace {

class DelayedReply final : public http::Handler {
 public:
  DelayedReply(http::ServerStream& stream, unsigned status, Instant due)
      : stream_{stream}, status_{status}, due_{due} {}

  std::optional<Instant> advance(Instant now) override {
    if (stream_.caller_left()) return std::nullopt;
    if (now < due_) return due_;
    http::answer(stream_, status_, {}, status_ == 200 ? R"({"stock": 7})" : "");
    return std::nullopt;
  }

 private:
  http::ServerStream& stream_;
  unsigned status_;
  Instant due_;
};

}  // namespace

class SampleService::LiveReplica final : http::Service {
 public:
  LiveReplica(net::Loop& loop, net::Descriptor socket, const Replica& replica, const Timetable& timetable,
              std::uint64_t seed)
      : loop_{loop},
        replica_{replica},
        timetable_{timetable},
        random_{seed},
        busy_until_(replica.workers.value_or(0)),
        server_{loop},
        listener_{loop, std::move(socket),
                  [this](net::Descriptor connection) { server_.adopt(std::move(connection), *this); }} {}

  [[nodiscard]] std::size_t requests() const { return requests_; }

 private:
  std::unique_ptr<http::Handler> serve(http::ServerStream& stream) override {
    ++requests_;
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
  Random random_;
  std::vector<Instant> busy_until_;
  std::size_t requests_ = 0;
  http::Server server_;
  net::Listener listener_;
};

SampleService::SampleService(net::Loop& loop, const std::vector<Replica>& replicas,
                             const Timetable& timetable) {
  for (const Replica& replica : replicas) {
    if (replica.dead) {
      ports_.push_back(dead_.emplace_back().number());
      continue;
    }
    net::Descriptor socket = std::move(net::listen_on(loopback, 0).front());
    ports_.push_back(net::Address::of(socket).port());
    live_.emplace_back(loop, std::move(socket), replica, timetable, ports_.size());
  }
}

SampleService::~SampleService() = default;

std::size_t SampleService::requests() const {
  std::size_t sum = 0;
  for (const LiveReplica& replica : live_) sum += replica.requests();
  return sum;
}

}  // namespace ballast::demo

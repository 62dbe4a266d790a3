#include "ballast/demo/side.hpp"

namespace ballast::demo {

Side::Side(net::Loop& loop, const Scene& scene, const Timetable& timetable, Kind kind)
    : loop_{loop}, scene_{scene}, service_{loop, scene.replicas, timetable} {
  std::vector<std::uint16_t> below = service_.ports();
  const unsigned attempts = kind == Kind::with && !scene.lost_receipts ? 1 : scene.plain_attempts;
  for (unsigned hop = 1; hop <= scene.hops; ++hop) {
    if (kind == Kind::with) below = {sidecars_.emplace_back(below, scene).port()};
    Client& client = clients_.emplace_back(loop, below, attempts, scene.lost_receipts.value_or(0));
    if (hop < scene.hops) below = {middles_.emplace_back(loop, client).port()};
  }
  for (SceneSidecar& sidecar : sidecars_) sidecar.wait_until_listening();
}

void Side::call(Instant due) {
  const std::size_t number = started_++;
  const auto record = [this, number, due](const http::Fetch::Result& reply) {
    ended_.push_back({.ending = ending_of(reply), .latency = between(due, loop_.now())});
    in_flight_.erase(number);
  };
  in_flight_.try_emplace(number, clients_.back(), scene_.lost_receipts ? payment(number) : stock_request(),
                         record);
}

void Side::check_alive() {
  for (SceneSidecar& sidecar : sidecars_) sidecar.check_alive();
}

}  // namespace ballast::demo

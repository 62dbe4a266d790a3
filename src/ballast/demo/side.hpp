#pragma once

#include <cstdint>
#include <list>
#include <map>

#include "ballast/demo/figures.hpp"
#include "ballast/demo/middle_service.hpp"
#include "ballast/demo/sample_service.hpp"
#include "ballast/demo/scene_sidecar.hpp"

namespace ballast::demo {

/// One copy of a scene: the broken service, the hops that lead to it, and the calls made at the top.
class Side : Pinned {
 public:
  enum class Kind : std::uint8_t { without, with };

  /// `scene` and `timetable` must outlive it.
  Side(net::Loop& loop, const Scene& scene, const Timetable& timetable, Kind kind);

  /// Starts a call. Its latency counts from `due`, so that a late start hides no waiting.
  void call(Instant due);

  /// Throws if a sidecar has ended.
  void check_alive();

  [[nodiscard]] bool is_idle() const { return in_flight_.empty(); }
  [[nodiscard]] Figures figures() const {
    return {.calls = ended_, .requests = service_.requests(), .charged_again = service_.charged_again()};
  }

 private:
  net::Loop& loop_;
  const Scene& scene_;
  SampleService service_;
  // From the bottom up:
  std::list<SceneSidecar> sidecars_;
  std::list<Client> clients_;
  std::list<MiddleService> middles_;

  std::map<std::size_t, Client::Call> in_flight_;
  std::size_t started_ = 0;
  std::vector<Figures::Call> ended_;
};

}  // namespace ballast::demo

#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "ballast/demo/loopback.hpp"
#include "ballast/demo/scene.hpp"
#include "ballast/demo/timetable.hpp"
#include "ballast/net/loop.hpp"

namespace ballast::demo {

/// The dependency of a scene: its replicas, each an HTTP server on a free loopback port.
class SampleService : Pinned {
 public:
  /// `timetable` must outlive the service.
  SampleService(net::Loop& loop, const std::vector<Replica>& replicas, const Timetable& timetable);
  ~SampleService();

  [[nodiscard]] const std::vector<std::uint16_t>& ports() const { return ports_; }

  /// The requests that have reached any replica.
  [[nodiscard]] std::size_t requests() const;
  /// The payments that have reached them more than once.
  [[nodiscard]] std::size_t charged_again() const;

 private:
  class LiveReplica;
  /// How often each Idempotency-Key was seen. The service only counts them: it charges for every request.
  using Charges = std::map<std::string, std::size_t>;

  Charges charges_;
  std::list<LiveReplica> live_;
  std::list<ReservedPort> dead_;
  std::vector<std::uint16_t> ports_;
};

}  // namespace ballast::demo

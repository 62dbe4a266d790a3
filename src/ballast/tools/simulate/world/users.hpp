#pragma once

#include <cstdint>

#include "ballast/core/random.hpp"
#include "ballast/tools/simulate/scenario/model.hpp"
#include "ballast/tools/simulate/world/network.hpp"

namespace ballast::tools::simulate {

struct World;

/// Sends one request, and waits for its reply until it gives up. It ends itself.
class User final : public Party {
 public:
  User(World& world, std::size_t load, Origin origin);

 private:
  void ring() override { end(Reply::none(Reason::timeout)); }
  void hear_reply(Trip& trip) override { end(trip.reply); }
  void end(const Reply& reply);

  World& world_;
  const Instant began_;
  Network::Line line_;
};

/// The users of one load. They arrive at random, however slowly they are answered.
class Crowd final : Timer {
 public:
  /// With a source of chance of its own, every variant gets the same arrivals.
  Crowd(World& world, std::size_t load, std::uint64_t seed);

  void set_rate(double each_second);
  void send(std::uint32_t users);

 private:
  void ring() override;

  World& world_;
  const std::size_t load_;
  const Tenant tenant_;
  Random random_;
  Latency gap_;
};

}  // namespace ballast::tools::simulate

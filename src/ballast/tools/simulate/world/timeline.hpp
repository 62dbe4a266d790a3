#pragma once

#include <cstddef>
#include <deque>
#include <vector>

#include "ballast/tools/simulate/world/users.hpp"

namespace ballast::tools::simulate {

/// Makes each change at its time, and takes it back when it ends. Of two that overlap, the later has its way.
class Timeline final : Timer {
 public:
  Timeline(World& world, std::deque<Crowd>& crowds);

 private:
  struct Moment {
    Duration at;
    std::size_t change;
  };

  void ring() override;
  void set_for_next();
  [[nodiscard]] bool holds(const Change& change) const;
  void change_load(const Change& change);
  void change_service(const Change& change);

  World& world_;
  std::deque<Crowd>& crowds_;
  std::vector<Moment> moments_;
  std::size_t next_ = 0;
};

}  // namespace ballast::tools::simulate

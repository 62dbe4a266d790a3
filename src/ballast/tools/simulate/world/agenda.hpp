#pragma once

#include <cstddef>
#include <vector>

#include "ballast/core/pinned.hpp"
#include "ballast/core/time.hpp"

namespace ballast::tools::simulate {

class Agenda;

/// Something that is due at one time, or never. Destroying it takes it off the agenda.
class Timer : Pinned {
 public:
  virtual void ring() = 0;

 protected:
  explicit Timer(Agenda& agenda) : agenda_{agenda} {}
  ~Timer() { set(never); }

  void set(Instant due);

 private:
  friend Agenda;
  static constexpr std::size_t nowhere = ~std::size_t{0};

  Agenda& agenda_;
  std::size_t place_ = nowhere;
  bool is_sorted_ = false;
};

/// The timers that are set. Each knows its place, so one that is put off or destroyed leaves nothing behind.
/// Nearly every timeout is, so those beyond a near horizon are not even sorted until time reaches that.
class Agenda : Pinned {
 public:
  [[nodiscard]] Instant next() {
    if (heap_.empty() || heap_.front().due >= horizon_) [[unlikely]]
      return move_horizon();
    return heap_.front().due;
  }

  /// Unsets the timer whose time `next` has just given, and rings it.
  void ring_next();

 private:
  friend Timer;

  struct Entry {
    Instant due;
    Timer* timer;
  };

  Instant move_horizon();
  void add(Timer& timer, Instant due);
  void remove(Timer& timer);
  /// Puts a timer where it belongs in the heap, starting from a vacant place.
  void settle(Instant due, Timer& timer, std::size_t place);

  std::vector<Entry> heap_;
  std::vector<Entry> unsorted_;
  Instant horizon_ = Instant::min();
};

}  // namespace ballast::tools::simulate

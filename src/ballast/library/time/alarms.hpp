#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <utility>

#include "ballast/core/pinned.hpp"
#include "ballast/core/time.hpp"

namespace ballast::detail {

/// Things to do at set times. Thread-safe.
class Alarms : Pinned {
 public:
  /// The alarms that ring in real time, on one thread that starts with the first use.
  [[nodiscard]] static Alarms& real();

  /// Runs the actions that are due, earliest first, with no lock held.
  void ring(Instant now);

  [[nodiscard]] std::size_t pending();

 private:
  friend class Alarm;
  using Key = std::pair<Instant, std::uint64_t>;

  [[noreturn]] void keep_watch();

  std::mutex mutex_;
  std::map<Key, std::function<void()>> actions_;
  std::uint64_t serial_ = 0;
  std::condition_variable sooner_;
  Instant watch_ends_ = never;
};

/// One entry in `Alarms`, withdrawn when it is destroyed.
class Alarm : Pinned {
 public:
  /// `action` may still be running after that, so it must own what it uses.
  Alarm(Alarms& alarms, Instant due, std::function<void()> action);
  ~Alarm();

 private:
  Alarms& alarms_;
  Alarms::Key key_;
};

}  // namespace ballast::detail

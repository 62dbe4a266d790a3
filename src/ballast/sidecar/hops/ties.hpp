#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "ballast/context/tie.hpp"
#include "ballast/net/loop.hpp"

namespace ballast::sidecar {

/// The tied requests that wait in this sidecar's queue. Thread-safe.
///
/// Only a copy that has started cancels its twin, and one that has started cannot be cancelled, so the two
/// never cancel each other. At worst both run.
class Ties : Pinned {
 public:
  /// One copy, from its arrival until it starts.
  class Copy : Pinned {
   public:
    /// `bell` rings if the twin starts first.
    Copy(Ties& ties, const context::TieValue& tie, net::Bell& bell);
    ~Copy() { static_cast<void>(start()); }

    [[nodiscard]] bool is_cancelled() const;

    /// Returns false if it has been cancelled. After this it no longer can be.
    [[nodiscard]] bool start();

   private:
    friend Ties;

    Ties& ties_;
    const std::uint64_t key_;
    net::Bell& bell_;
    bool cancelled_ = false;
  };

  /// Cancels a copy that is waiting, or one that is still on its way here.
  void cancel(const context::TieValue& tie);

 private:
  mutable std::mutex mutex_;
  std::unordered_map<std::uint64_t, Copy*> copies_;  // null for one that was cancelled before it came
  std::deque<std::uint64_t> early_;                  // the keys of those, the oldest first
};

}  // namespace ballast::sidecar

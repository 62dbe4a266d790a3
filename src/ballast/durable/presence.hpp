#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "ballast/core/time.hpp"
#include "ballast/durable/digest.hpp"
#include "ballast/sql/connection.hpp"

namespace ballast::durable {

/// Tells the store that this process lives, for as long as it holds something there. What names an `owner`
/// whose row in `ballast_owners` has no `until` in the future has been orphaned. Thread-safe.
class Presence : Pinned {
  struct Let {
    void operator()(Presence* presence) const { --presence->holds_; }
  };

 public:
  static constexpr Duration beat_every = std::chrono::seconds{2};
  static constexpr Duration lasts = std::chrono::seconds{10};

  /// Take it before submitting the work that names the owner.
  using Hold = std::unique_ptr<Presence, Let>;

  [[nodiscard]] Hold hold() {
    ++holds_;
    return Hold{this};
  }

  [[nodiscard]] std::int64_t owner() const { return owner_; }

  /// Whether the store takes this process for alive, and will for a while. One that was paused must not start
  /// what it claimed before: an operator may have given the claim away.
  [[nodiscard]] bool is_sure(Instant now) const { return now < after(last_beat_, lasts - beat_every); }

  // For the store's thread:
  [[nodiscard]] Instant next_beat() const { return holds_ > 0 ? after(last_beat_, beat_every) : never; }
  void beat(sql::Connection& connection) const;
  void beat_stored(Instant began) { last_beat_ = began; }
  [[nodiscard]] bool has_beaten() const { return last_beat_.load() != Instant::min(); }
  void depart(sql::Connection& connection) const;

 private:
  const std::int64_t owner_ = random_number();
  std::atomic<std::size_t> holds_{0};
  std::atomic<Instant> last_beat_{Instant::min()};
};

}  // namespace ballast::durable

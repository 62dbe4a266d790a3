#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "ballast/core/pinned.hpp"
#include "ballast/core/time.hpp"

namespace ballast {

/// Compared whole and exactly, so that no collision can hand one caller another's copy.
struct StaleKey {
  /// What was asked for, which a write can change for everyone.
  std::string subject{};
  /// Who asked, and how.
  std::string asker{};

  auto operator<=>(const StaleKey&) const = default;
};

/// Copies of past successes, within a number of bytes. The least recently used make room. Thread-safe.
class StaleStore : Pinned {
 public:
  /// Orders calls by their start, so that a slow one cannot bring back what was dropped while it ran.
  enum class Mark : std::uint64_t {};

  struct Found {
    std::shared_ptr<const void> value;
    Duration age{};
  };

  /// The memory of a copy that is still being made, which counts towards the limit.
  class Room : Pinned {
   public:
    explicit Room(StaleStore& store) : store_{store} {}
    ~Room() { release(); }

    /// Fails if unfinished copies would take over a quarter of the limit.
    [[nodiscard]] bool grow_to(std::size_t bytes);
    void release();

   private:
    StaleStore& store_;
    std::size_t bytes_ = 0;
  };

  explicit StaleStore(std::size_t limit) : limit_{limit} {}

  /// To be taken before the call whose result may be kept.
  [[nodiscard]] Mark mark() { return Mark{++marks_}; }

  /// What a copy counts for, if its value takes `bytes`.
  [[nodiscard]] static std::size_t cost_of(const StaleKey& key, std::size_t bytes);
  /// No copy may cost more, so that one cannot push out all the others.
  [[nodiscard]] std::size_t largest() const { return limit_ / 8; }

  /// Replaces the key's copy. A value that is too large only drops it.
  void keep(StaleKey key, std::shared_ptr<const void> value, std::size_t bytes, Mark began, Instant now);
  [[nodiscard]] std::optional<Found> find(const StaleKey& key, Duration max_age, Instant now);

  void drop(const StaleKey& key);
  /// Drops the subject's copies for every asker.
  void drop_subject(std::string_view subject);

  /// Of the copies and the rooms together.
  [[nodiscard]] std::size_t bytes() const;

 private:
  struct Entry {
    std::shared_ptr<const void> value;
    std::size_t cost = 0;
    Mark began{};
    Instant kept{};
    std::list<const StaleKey*>::iterator use{};
  };
  using Entries = std::map<StaleKey, Entry>;

  // These need the mutex.
  Entries::iterator erase(Entries::iterator entry);
  void make_room();
  [[nodiscard]] Mark& last_drop(std::string_view subject, std::string_view asker = {});

  const std::size_t limit_;
  std::atomic<std::uint64_t> marks_ = 0;
  mutable std::mutex mutex_;
  Entries entries_;
  std::list<const StaleKey*> uses_;  // the least recent first
  std::size_t kept_bytes_ = 0;
  std::size_t room_bytes_ = 0;
  std::array<Mark, 1024> drops_{};  // by hash: a collision only costs one refresh of a copy
};

}  // namespace ballast

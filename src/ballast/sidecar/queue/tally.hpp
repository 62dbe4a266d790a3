#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>

#include "ballast/durable/queue/records.hpp"

namespace ballast::sidecar {

enum class QueueEvent : std::uint8_t {
  // Of a request that was offered.
  queued,
  repeated,
  bad_key,
  full,
  too_large,
  store_unavailable,
  // Of an attempt to deliver.
  delivered,
  postponed,
  undeliverable,
};

inline constexpr auto queue_event_names =
    std::to_array<std::string_view>({"queued", "repeated", "bad-key", "full", "too-large",
                                     "store-unavailable", "delivered", "postponed", "undeliverable"});

struct QueueView {
  /// In this process.
  std::array<std::uint64_t, queue_event_names.size()> events{};
  /// As last counted in the store.
  std::optional<durable::Census> census{};
};

/// What a sidecar knows of one dependency's queue. Thread-safe.
class QueueTally {
 public:
  void count(QueueEvent event) {
    const std::scoped_lock lock{mutex_};
    ++view_.events.at(std::to_underlying(event));
    has_backlog_ = has_backlog_ || event == QueueEvent::queued;
  }

  void note(const durable::Census& census) {
    const std::scoped_lock lock{mutex_};
    view_.census = census;
    has_backlog_ = census.waiting > 0;
  }

  /// Whether any request was waiting when the store was last heard from.
  [[nodiscard]] bool has_backlog() const {
    const std::scoped_lock lock{mutex_};
    return has_backlog_;
  }

  [[nodiscard]] QueueView view() const {
    const std::scoped_lock lock{mutex_};
    return view_;
  }

 private:
  mutable std::mutex mutex_;
  QueueView view_;
  bool has_backlog_ = false;
};

}  // namespace ballast::sidecar

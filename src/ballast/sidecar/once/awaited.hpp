#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "ballast/durable/job.hpp"
#include "ballast/net/loop.hpp"

namespace ballast::sidecar {

/// Brings an answer from another thread to a watcher. One that nobody waits for any more is destroyed there.
template <class T>
class Awaited : Pinned {
 public:
  Awaited(net::Loop& loop, net::Watcher& watcher) : bell_{loop, watcher} {}
  ~Awaited() { forget(); }

  /// Forgets any earlier question.
  [[nodiscard]] durable::OnAnswer<T> expect() {
    forget();
    slot_ = std::make_shared<Slot>();
    slot_->bell = &bell_;
    return [slot = slot_](durable::Answer<T> answer) {
      const std::scoped_lock lock{slot->mutex};
      if (slot->bell == nullptr) return;
      slot->answer = std::move(answer);
      slot->bell->ring();
    };
  }

  /// From `expect` until the answer is taken.
  [[nodiscard]] bool is_expected() const { return slot_ != nullptr; }

  [[nodiscard]] std::optional<durable::Answer<T>> take() {
    if (!slot_) return std::nullopt;
    std::unique_lock lock{slot_->mutex};
    std::optional<durable::Answer<T>> answer = std::exchange(slot_->answer, std::nullopt);
    lock.unlock();
    if (answer) slot_.reset();
    return answer;
  }

 private:
  struct Slot {
    std::mutex mutex;
    net::Bell* bell = nullptr;
    std::optional<durable::Answer<T>> answer;
  };

  void forget() {
    if (const std::shared_ptr<Slot> slot = std::exchange(slot_, nullptr)) {
      const std::scoped_lock lock{slot->mutex};
      slot->bell = nullptr;
    }
  }

  net::Bell bell_;
  std::shared_ptr<Slot> slot_;
};

}  // namespace ballast::sidecar

#pragma once

#include <optional>

#include "ballast/durable/keys/steps.hpp"
#include "ballast/durable/store.hpp"

namespace ballast::durable {

/// The right to run under a key. If it is dropped before `start` it frees the key, and after that it leaves
/// the outcome unknown. It must not outlive its store.
class Claim {
 public:
  Claim() = default;
  Claim(Store& store, SharedRun run) : store_{&store}, run_{std::move(run)} {}
  Claim(Claim&&) noexcept = default;
  Claim& operator=(Claim&& other) noexcept;
  ~Claim() { give_up(started_, nullptr); }

  explicit operator bool() const { return run_ != nullptr; }

  /// Call it just before the work starts. If it says no, this process was held up for so long that the claim
  /// may have been given away, and the work must not start.
  [[nodiscard]] bool start(Instant now) { return started_ = store_->presence().is_sure(now); }

  // Each of these ends the claim. If the answer is a failure, the store goes on trying.

  /// The answer is as `CompleteKey`'s.
  void complete(const Message& reply, OnAnswer<std::optional<Message>> on_answer);
  void give_up(bool perhaps_executed, OnAnswer<std::monostate> on_answer);

 private:
  Store* store_ = nullptr;
  SharedRun run_;
  bool started_ = false;
};

struct Claimed {
  Finding finding{};
  /// If that is the verdict.
  Claim claim{};
};

void claim_key(Store& store, KeyUse use, OnAnswer<Claimed> on_answer);
void find_key(Store& store, KeyUse use, OnAnswer<Finding> on_answer);

}  // namespace ballast::durable

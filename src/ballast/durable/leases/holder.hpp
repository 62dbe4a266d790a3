#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

#include "ballast/durable/leases/lease_store.hpp"
#include "ballast/durable/leases/tenure.hpp"

namespace ballast::durable {

/// Keeps a grant renewed. One thread waits for the store and another for the clock, so the holder stands down
/// in time however long a renewal blocks. Thread-safe, apart from `release`.
class Holder : Pinned {
 public:
  /// Told of the tenure at the start, and whenever its end moves. It must not block, throw or call the
  /// holder.
  using OnChange = std::function<void(const Grant&, const Tenure&)>;

  Holder(std::unique_ptr<LeaseStore> store, Grant grant, Tenure tenure, OnChange on_change = nullptr);
  ~Holder();

  [[nodiscard]] std::int64_t token() const { return grant_.token; }
  /// Reads the clock, and so is right even just after a pause. Once false, it stays false.
  [[nodiscard]] bool holds() const;
  /// Fires, on a thread of the holder's, when it no longer holds.
  [[nodiscard]] std::stop_token stop_token() const { return ended_.get_token(); }
  /// Why it no longer holds; empty while it does.
  [[nodiscard]] std::string why_ended() const;

  /// Fires the stop token, and then frees the lease. If that fails, the lease is left to expire.
  [[nodiscard]] Answer<void> release();

 private:
  void keep_renewing();
  void watch_the_clock();

  // These need the lock.
  void note(const Answer<bool>& renewal, Instant asked);
  void end(std::string why);
  void announce();

  std::unique_ptr<LeaseStore> store_;
  const Grant grant_;
  const OnChange on_change_;
  std::stop_source ended_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Tenure tenure_;
  /// What to say if the tenure ends as things stand.
  std::string why_;

  std::jthread watchman_;
  std::jthread renewer_;
};

}  // namespace ballast::durable

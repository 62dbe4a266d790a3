#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "ballast/core/pinned.hpp"
#include "ballast/net/prefetch.hpp"

namespace ballast::net {

/// Members whose work is put off, so that it can all be done together.
template <class Member>
class Batch : Pinned {
 public:
  /// One member's place. Destroying it gives the place up.
  class Entry : Pinned {
   public:
    Entry(Batch& batch, Member& member) : batch_{batch}, member_{member} {}
    ~Entry() { leave(); }

    [[nodiscard]] bool has_joined() const { return place_ != none; }

    /// Joining again before the batch runs changes nothing.
    void join() {
      if (place_ != none) return;
      place_ = batch_.entries_.size();
      batch_.entries_.push_back(this);
    }

    void leave() {
      if (place_ != none) batch_.entries_[std::exchange(place_, none)] = nullptr;
    }

   private:
    friend Batch;
    static constexpr std::size_t none = ~std::size_t{0};

    Batch& batch_;
    Member& member_;
    std::size_t place_ = none;
  };

  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  /// Calls `work` with each member, which leaves the batch.
  template <class Work>
  void run(Work work) {
    // NOLINTNEXTLINE(modernize-loop-convert): entries may join and leave meanwhile
    for (std::size_t place = 0; place < entries_.size(); ++place) {
      if (place + 1 < entries_.size()) prefetch_around<128, 448>(entries_[place + 1]);
      if (Entry* entry = entries_[place]) {
        entry->place_ = Entry::none;
        work(entry->member_);
      }
    }
    entries_.clear();
  }

 private:
  std::vector<Entry*> entries_;
};

}  // namespace ballast::net

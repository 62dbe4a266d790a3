#pragma once

#include <functional>
#include <list>
#include <memory>

#include "ballast/net/loop.hpp"

namespace ballast::sidecar {

class HeldWrite;

/// One worker's keyed writes that run on after their callers have gone. Each holds a bulkhead's permit, which
/// bounds their number.
class Orphans : Pinned {
 public:
  explicit Orphans(net::Loop& loop);
  ~Orphans();

  void adopt(std::unique_ptr<HeldWrite> write);

  /// Calls `on_empty` when none is left.
  void drain(std::function<void()> on_empty);
  /// Cuts them off, which leaves their outcomes unknown.
  void clear();

 private:
  class Orphan;

  void notice_emptiness();

  net::Loop& loop_;
  std::list<Orphan> orphans_;
  std::function<void()> on_empty_;
};

}  // namespace ballast::sidecar

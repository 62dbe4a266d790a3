#pragma once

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

  [[nodiscard]] bool empty() const;
  /// Cuts them off, which leaves their outcomes unknown.
  void clear();

 private:
  class Orphan;

  net::Loop& loop_;
  std::list<Orphan> orphans_;
};

}  // namespace ballast::sidecar

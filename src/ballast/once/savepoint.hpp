#pragma once

#include "ballast/once/transaction.hpp"

namespace ballast::detail {

/// Undoes all that was written during its life, unless it is kept. A user who catches an exception and
/// commits thus stores neither a claim without its effect nor an effect without its claim.
class Savepoint : Pinned {
 public:
  explicit Savepoint(const Transaction& transaction);
  ~Savepoint();

  void keep();

 private:
  const Transaction& transaction_;
  bool kept_ = false;
};

}  // namespace ballast::detail

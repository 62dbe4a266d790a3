#include "ballast/once/savepoint.hpp"

namespace ballast::detail {

// Where they nest, both databases take the name for the innermost.
Savepoint::Savepoint(const Transaction& transaction) : transaction_{transaction} {
  transaction_.connection().run("SAVEPOINT ballast");
}

Savepoint::~Savepoint() {
  if (kept_) return;
  try {
    transaction_.connection().run("ROLLBACK TO ballast");
    keep();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the whole transaction is lost already
  }
}

void Savepoint::keep() {
  transaction_.connection().run("RELEASE ballast");
  kept_ = true;
}

}  // namespace ballast::detail

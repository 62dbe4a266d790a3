// Refuses the write of a leader that has been replaced.

#include <iostream>

#include "database.hpp"

int main() {
  const Database db{"CREATE TABLE prices (cents INTEGER); INSERT INTO prices VALUES (0)"};

  const auto set_price = [&](std::int64_t token, int cents) {
    db.transact([&](const ballast::Transaction& transaction) {
      ballast::check_fence(transaction, "pricing", token);
      return db.run("UPDATE prices SET cents = " + std::to_string(cents));
    });
  };

  set_price(33, 100);
  set_price(34, 120);
  try {
    set_price(33, 110);
  } catch (const ballast::StaleToken& refusal) {
    std::cout << refusal.what() << '\n';
  }
  return db.run("SELECT cents FROM prices") == 120 ? 0 : 1;
}

// Recognises a repeated payment, although a refund has put the order back in its first state.

#include "ballast/once/states.hpp"

#include <iostream>

#include "database.hpp"

int main() {
  const Database db{
      "CREATE TABLE orders (id INTEGER PRIMARY KEY, state TEXT, charges INTEGER);"
      "INSERT INTO orders VALUES (7, 'pending', 0)"};
  const ballast::States orders{{.table = "orders", .column = "state"}};

  const auto charge = [&] { db.run("UPDATE orders SET charges = charges + 1 WHERE id = 7"); };
  const auto pay = [&](const ballast::Transaction& transaction) {
    return orders.move(transaction, {.row = 7, .from = "pending", .to = "paid", .request = "payment 1"},
                       charge);
  };
  const auto refund = [&](const ballast::Transaction& transaction) {
    return orders.move(transaction, {.row = 7, .from = "paid", .to = "pending", .request = "refund 1"});
  };

  using enum ballast::Applied;
  const bool as_expected =
      db.transact(pay) == now && db.transact(refund) == now && db.transact(pay) == already;

  for (const auto& change :
       db.transact([&](const auto& transaction) { return orders.history(transaction, 7); }))
    std::cout << change.request << ": " << change.from << " -> " << change.to << '\n';
  return as_expected && db.run("SELECT charges FROM orders") == 1 ? 0 : 1;
}

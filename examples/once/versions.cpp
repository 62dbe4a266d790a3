// Retries a withdrawal whose answer was lost, and takes the money once.

#include "ballast/once/versions.hpp"

#include <iostream>

#include "database.hpp"

int main() {
  const Database db{
      "CREATE TABLE accounts (id INTEGER PRIMARY KEY, balance INTEGER, version INTEGER);"
      "INSERT INTO accounts VALUES (1, 500, 5)"};
  const ballast::Versions accounts{{.table = "accounts", .column = "version"}};

  const auto withdraw = [&] { db.run("UPDATE accounts SET balance = balance - 100 WHERE id = 1"); };
  const auto attempt = [&](const ballast::Edit& edit) {
    return db.transact([&](const auto& transaction) { return accounts.apply(transaction, edit, withdraw); });
  };

  // Two requests, whose senders both saw version 5 of row 1.
  const ballast::Edit mine{1, 5, "withdrawal A"};
  const ballast::Edit theirs{1, 5, "withdrawal B"};

  using enum ballast::Applied;
  const bool as_expected = attempt(mine) == now && attempt(mine) == already && attempt(theirs) == conflict;

  const std::int64_t balance = db.run("SELECT balance FROM accounts");
  std::cout << "the balance is " << balance << '\n';
  return as_expected && balance == 400 ? 0 : 1;
}

// Stores a key in the same transaction as its effect, so that neither can exist without the other.

#include <iostream>

#include "ballast/once/keys.hpp"
#include "database.hpp"

int main() {
  const Database db{"CREATE TABLE transfers (id INTEGER PRIMARY KEY, amount INTEGER)"};
  const ballast::Keys transfers{{.name = "transfers"}};
  const std::string key = "rent for May";
  const int amount = 100;

  const auto transfer = [&] {
    return db.run("INSERT INTO transfers (amount) VALUES (" + std::to_string(amount) + ") RETURNING id");
  };

  // The first try never commits, the second does, and the third is a repeat.
  for (const char* ending : {"ROLLBACK", "COMMIT", "COMMIT"}) {
    db.run("BEGIN IMMEDIATE");
    const ballast::Transaction transaction{db.handle()};
    const ballast::Once<std::int64_t> id = transfers.once(transaction, key, {amount}, transfer);
    db.run(ending);
    std::cout << "transfer " << id.value() << (id.replayed() ? " replayed, " : " made, ") << ending << '\n';
  }
  return db.run("SELECT sum(amount) FROM transfers") == amount ? 0 : 1;
}

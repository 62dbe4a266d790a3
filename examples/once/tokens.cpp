// Takes one order from a form that is submitted twice.

#include "ballast/once/tokens.hpp"

#include <iostream>

#include "database.hpp"

int main() {
  const Database db{"CREATE TABLE orders (item TEXT)"};
  const ballast::Tokens checkout{{.name = "checkout"}};
  const std::string account = "account 12";

  // The page carries this in a hidden field.
  const std::string token =
      db.transact([&](const auto& transaction) { return checkout.issue(transaction, account); });

  for (int click = 0; click < 2; ++click) {
    const auto accepted = db.transact([&](const ballast::Transaction& transaction) {
      auto spent = checkout.spend(transaction, token, account);
      if (spent) db.run("INSERT INTO orders VALUES ('anchor')");
      return spent;
    });
    std::cout << (accepted ? "ordered" : accepted.error().message()) << '\n';
  }
  return db.run("SELECT count(*) FROM orders") == 1 ? 0 : 1;
}

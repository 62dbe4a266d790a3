// Charges a card through another service, once, however often the order is sent.

#include <iostream>
#include <random>

#include "ballast/once.hpp"

namespace {

/// Down at first, then well.
struct Bank {
  std::expected<std::string, std::errc> charge(int amount, const std::string& idempotency_key) {
    if (!is_up) return std::unexpected{std::errc::connection_refused};
    charged += amount;
    return "receipt " + idempotency_key.substr(0, 8);
  }

  bool is_up = false;
  int charged = 0;
};

}  // namespace

int main() {
  Bank bank;
  const ballast::Policy billing{{.name = "bank"}};
  const ballast::Store store{"sqlite:orders.db"};
  const ballast::Keys payments{{.name = "payments"}};

  const auto pay = [&](const std::string& key, const std::string& card, int amount) {
    ballast::Once<std::string> receipt =
        payments.once(store, key, {card, amount}, [&](const ballast::Run& run) {
          return billing.call({.deadline = run.deadline},
                              [&] { return bank.charge(amount, run.step_key("bank", "charge")); });
        });
    std::cout << (receipt ? *receipt : receipt.error().message())
              << (receipt.replayed() ? ", replayed\n" : "\n");
    return receipt;
  };

  // The client makes one key for the order, and sends it with every try.
  const std::string key = "order-" + std::to_string(std::random_device{}());
  const auto unsent = pay(key, "visa", 100);
  bank.is_up = true;
  const auto first = pay(key, "visa", 100);
  const auto repeat = pay(key, "visa", 100);
  const auto changed = pay(key, "visa", 999);

  return !unsent && first.value() == repeat.value() && !changed && bank.charged == 100 ? 0 : 1;
}

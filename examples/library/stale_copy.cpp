// Answers from the last good value while a dependency is down, and only to the user whose value it is.

#include <iostream>
#include <stdexcept>
#include <string>

#include "ballast/ballast.hpp"

using namespace std::chrono_literals;

int main() {
  const ballast::ManualClock clock;
  const ballast::Policy baskets{{.name = "baskets"}, {.clock = clock}};
  const ballast::StaleCopies<std::string> copies{{.max_age = 5min}};

  bool down = false;
  const auto basket_of = [&](const std::string& user) {
    return copies.read(baskets, {.subject = "basket", .asker = user}, [&] {
      if (down) throw std::runtime_error{"out of order"};
      return "three apples for " + user;
    });
  };

  const auto fresh = basket_of("user-1");
  down = true;
  clock.advance(90s);
  const auto stale = basket_of("user-1");
  const auto strangers = basket_of("user-2");
  if (!fresh || !stale || !stale.age || strangers) return 1;

  std::cout << *stale << ", as of " << *stale.age / 1s << " s ago\n" << strangers.error().message() << '\n';
}

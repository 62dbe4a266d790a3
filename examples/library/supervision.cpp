// Supervises a connection and the consumer that needs it, in virtual time.

#include <iostream>

#include "ballast/core/supervise/supervisor.hpp"

int main() {
  using ballast::Supervisor;
  using Kind = Supervisor::Action::Kind;
  Supervisor tree{{.rules = {.strategy = ballast::Strategy::rest_for_one},
                   .children = {{.name = "connection"}, {.name = "consumer"}}}};
  ballast::Instant now{};

  const auto drive = [&] {
    while (const auto action = tree.next(now)) {
      const std::string& name = tree.nodes()[action->node].name;
      if (action->kind == Kind::start) {
        std::cout << "start " << name << '\n';
        tree.started(action->node);
      } else if (action->kind == Kind::stop) {
        std::cout << "stop " << name << '\n';
        tree.ended(action->node, Supervisor::End::clean, now);
      }
    }
  };

  drive();
  tree.ended(1, Supervisor::End::failed, now);  // the connection breaks
  drive();
  now = tree.next_wake();
  drive();
  return tree.nodes()[2].restarts() == 1 ? 0 : 1;
}

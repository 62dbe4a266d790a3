// Takes its policies from the file that the sidecar would read.

#include <iostream>

#include "ballast/yaml.hpp"

int main() {
  const auto policies = ballast::load_policies("ballast.yaml");
  if (!policies) {
    std::cerr << policies.error() << '\n';
    return 2;
  }
  const ballast::Policy& inventory = policies->at("inventory");
  const ballast::Policy& reports = policies->at("inventory", "GET /reports/*");

  const auto show = [](const ballast::Attempt& attempt) {
    std::cout << attempt.endpoint.name << " has " << ballast::in_seconds(attempt.time_left()) << " s\n";
  };
  return inventory.call(show) && reports.call(show) ? 0 : 1;
}

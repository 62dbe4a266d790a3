// Leaves a function that takes no deadline behind on a pool, and returns on time.

#include <iostream>
#include <string>
#include <thread>

#include "ballast/ballast.hpp"

using namespace std::chrono_literals;

namespace {

std::string look_up(const std::string& user) {
  std::this_thread::sleep_for(1h);
  return user + "@example.com";
}

}  // namespace

int main() {
  const ballast::Policy directory{{.name = "directory", .timeout = 200ms}};
  const ballast::ThreadPool pool{4};

  const auto address = directory.call(ballast::read_only, pool.isolate(look_up, std::string{"sales"}));

  std::cout << (address ? *address : address.error().message()) << '\n';
  return address.reason() == ballast::Reason::timeout ? 0 : 1;
}

// Claims and completes fresh keys with no HTTP, and prints how many it did each second:
//   keys_bench LOCATION SECONDS REPLY_BYTES statements|ungrouped|grouped|library

#include <cstdlib>
#include <iostream>
#include <latch>
#include <thread>

#include "ballast/durable/keys/claim.hpp"
#include "ballast/once.hpp"

namespace ballast::durable {
namespace {

constexpr int callers = 64;

Instant now() { return std::chrono::steady_clock::now(); }

KeyUse fresh_key() {
  return {.name = {.service = "bench", .key = Digest::random().hex()}, .summary = "POST /pay"};
}

/// Each statement is a transaction of its own. The connection has the store's settings, and takes no turns
/// with other processes.
std::int64_t run_statements(const std::string& location, Instant end, const Message& reply) {
  const auto connection = sql::open(location);
  // The store's own checkpoints need transactions. This is their longest interval.
  if (connection->dialect() == sql::Dialect::sqlite) connection->run("PRAGMA wal_autocheckpoint = 4000");
  const std::string stored = reply.encode();
  std::int64_t done = 0;
  for (; now() < end; ++done) {
    const KeyUse use = fresh_key();
    connection->run(R"(
      INSERT INTO ballast_keys
        (id, request, caller, owner, run, created, until, ttl, archive, service, scope, name, summary)
      VALUES ($1, $1, $1, $2, $2, {now}, {now} + 70000, 86400000, 0, $3, $4, $5, $6) ON CONFLICT (id) DO NOTHING)",
                    {use.id.value(), random_number(), sql::Bytes{use.name.service},
                     sql::Bytes{use.name.scope}, sql::Bytes{use.name.key}, sql::Bytes{use.summary}});
    connection->run("UPDATE ballast_keys SET expires = {now} + ttl, status = 200, reply = $2 WHERE id = $1",
                    {use.id.value(), sql::Bytes{stored}});
  }
  return done;
}

/// Each caller starts its next key when its last is stored.
class Callers {
 public:
  Callers(const std::string& location, std::size_t group_limit, Instant end, Message reply)
      : end_{end}, reply_{std::move(reply)}, store_{location, {.group_limit = group_limit}} {}

  std::int64_t run() {
    for (int caller = 0; caller < callers; ++caller) claim();
    finished_.wait();
    return done_;
  }

 private:
  static void require(bool stored) {
    if (!stored) std::abort();
  }

  void claim() {
    if (now() >= end_) return finished_.count_down();
    claim_key(store_, fresh_key(), [this](Answer<Claimed> claimed) {
      require(claimed && claimed->claim.start(now()));
      claimed->claim.complete(reply_, [this](const Answer<std::optional<Message>>& completed) {
        require(completed.has_value());
        ++done_;
        claim();
      });
    });
  }

  const Instant end_;
  const Message reply_;
  std::latch finished_{callers};
  std::int64_t done_ = 0;
  Store store_;
};

/// Each caller is a thread that uses the public interface.
std::int64_t run_library(const std::string& location, Instant end, const Message& reply) {
  const ballast::Store store{location};
  const Keys payments{{.name = "bench"}};
  std::atomic<std::int64_t> done = 0;
  const auto pay = [&] {
    for (; now() < end; ++done) {
      const auto paid =
          payments.once(store, Digest::random().hex(), {"visa", 100}, [&] { return reply.body; });
      if (!paid || paid.replayed()) std::abort();
    }
  };
  std::vector<std::jthread> threads(callers);
  for (std::jthread& thread : threads) thread = std::jthread{pay};
  threads.clear();
  return done;
}

double keys_per_second(const std::string& location, Duration span, const Message& reply,
                       std::string_view way) {
  const Instant began = now();
  const std::size_t group_limit = way == "grouped" ? Store::Options{}.group_limit : 1;
  const auto rate = [&](std::int64_t done) {
    return static_cast<double>(done) / std::chrono::duration<double>{now() - began}.count();
  };
  if (way == "statements") return rate(run_statements(location, began + span, reply));
  if (way == "library") return rate(run_library(location, began + span, reply));
  Callers load{location, group_limit, began + span, reply};
  return rate(load.run());
}

}  // namespace
}  // namespace ballast::durable

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words + 1, words + count);
  const ballast::durable::Message reply{.status = 200, .body = std::string(std::stoul(arguments.at(2)), 'x')};
  std::cout << ballast::durable::keys_per_second(
                   arguments.at(0), std::chrono::seconds{std::stoi(arguments.at(1))}, reply, arguments.at(3))
            << '\n';
} catch (const std::exception& error) {
  std::cerr << "keys_bench: " << error.what() << '\n';
  return EXIT_FAILURE;
}

// When a call is sent, sent again, hedged and abandoned.

#include "grpc_support.hpp"

namespace ballast {
namespace {

TEST(GrpcSending, AServiceConfigDoesNotResendAWrite) {
  const InventoryServer server{fails(grpc::UNAVAILABLE)};
  grpc::ChannelArguments arguments;
  arguments.SetServiceConfigJSON(
      R"({"methodConfig": [{"name": [{"service": "shop.Inventory"}], "retryPolicy": {
      "maxAttempts": 3, "initialBackoff": "0.001s", "maxBackoff": "0.001s", "backoffMultiplier": 1,
      "retryableStatusCodes": ["UNAVAILABLE"]}}]})");
  const auto reserved =
      client_of(server, {.arguments = arguments}).call<reserve>(item, [] { return Stock{}; });
  EXPECT_EQ(reserved.error().executed, Executed::maybe);
  EXPECT_EQ(server.calls(), 1);
}

TEST(GrpcSending, AWriteThatIsCutOffIsNotSentAgain) {
  InventoryServer one{InventoryServer::hang};
  InventoryServer other{InventoryServer::hang};
  const auto client = client_with(Policy{patient({one.address(), other.address()})});
  auto reserved = begin_call(client);
  await([&] { return one.calls() + other.calls() == 1; });
  (one.calls() == 1 ? one : other).cut_off();
  const Error error = reserved.get().error();
  EXPECT_TRUE(is_failure(error.reason)) << error.message();
  EXPECT_EQ(error.executed, Executed::maybe);
  EXPECT_EQ(error.attempts, 1);
}

TEST(GrpcSending, AWriteThatNeverLeftMovesOn) {
  const Port dead;
  const InventoryServer server{in_stock};
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    EXPECT_TRUE(
        client_with(Policy{patient({dead.address(), server.address()}), {.seed = seed}}).call<reserve>(item));
  }
  EXPECT_EQ(server.calls(), 8);
}

TEST(GrpcSending, ADeadEndpointFallsBackUntilItReturns) {
  const Port port;
  PolicySettings settings = patient({port.address()});
  settings.breaker = off;
  const auto client = client_with(Policy{settings});
  const auto reserved = client.call<reserve>(item, [](const Error& error) {
    EXPECT_THAT(error.message(), HasSubstr("unreachable after 3 attempts, not executed"));
    return Stock{};
  });
  EXPECT_TRUE(reserved.from_fallback());

  const InventoryServer server{in_stock, port.address()};
  await([&] { return client.call<reserve>(item).has_value(); });
  EXPECT_EQ(server.calls(), 1);
}

TEST(GrpcSending, AHandshakeThatHangsMeansNeverSent) {
  const Port silent;
  silent.fall_silent();
  PolicySettings settings = patient({silent.address()});
  settings.connect_timeout = 20ms;
  const Policy policy{settings};
  const auto client = client_with(policy);
  const Error error = client.call<reserve>(item).error();
  EXPECT_EQ(error.reason, Reason::unreachable);
  EXPECT_EQ(error.executed, Executed::no);
  EXPECT_EQ(permits_in_use(policy), 0);
}

TEST(GrpcSending, AFailureToConfigureSendsNothing) {
  const InventoryServer server{in_stock};
  const auto client =
      client_of(server, {.configure = [](auto& /*call*/) { throw std::runtime_error{"no token"}; }});
  EXPECT_THAT(client.call<reserve>(item).error().message(), HasSubstr("not executed: no token"));
}

TEST(GrpcSending, TheDeadlineAndTheStopTokenEndACallOnBothSides) {
  const InventoryServer server{InventoryServer::hang};
  const auto client = client_of(server);
  std::stop_source source;
  auto stopped = begin_call(client, {.stop = source.get_token()});
  await([&] { return server.running() == 1; });
  source.request_stop();
  EXPECT_EQ(stopped.get().reason(), Reason::cancelled);
  EXPECT_EQ(client.call<reserve>({.deadline = Clock{}.now() + 50ms}, item).reason(), Reason::timeout);
  await([&] { return server.running() == 0; });
}

TEST(GrpcSending, AHedgeGoesElsewhereAndItsLoserIsCancelled) {
  std::atomic<int> arrivals = 0;
  const auto first_hangs = [&](grpc::ServerContext& call, Stock& stock) {
    return ++arrivals % 2 == 1 ? InventoryServer::hang(call, stock) : in_stock(call, stock);
  };
  const InventoryServer one{first_hangs};
  const InventoryServer other{first_hangs};
  const Policy policy{hedged({one.address(), other.address()})};
  const auto client = client_with(policy);
  EXPECT_EQ(client.call<get_stock>(read_only, item).value().count(), 12);
  EXPECT_EQ(begin_call(client, read_only).get().value().count(), 12);
  await([&] { return one.running() + other.running() == 0 && permits_in_use(policy) == 0; });
  EXPECT_EQ(one.calls(), 2);
  EXPECT_EQ(other.calls(), 2);
}

TEST(GrpcSending, ManyCallsQueueAtTheBulkhead) {
  const InventoryServer server{in_stock};
  PolicySettings settings = patient({server.address()});
  settings.bulkhead = {.limit = 4, .max_wait = 50s};
  const auto client = client_with(Policy{settings}, {.threads = 3});
  std::vector<std::future<Result<Stock>>> calls(200);
  for (auto& call : calls) call = begin_call(client);
  for (auto& call : calls) EXPECT_TRUE(call.get());
  EXPECT_EQ(server.calls(), 200);
}

TEST(GrpcSending, ARefusalIsNotAnsweredInlineAndAHandlerCannotBlockOnItsClient) {
  const Port dead;
  const Policy policy{patient({dead.address()})};
  policy.force_breaker(Force::open);
  std::thread::id answered_on;
  {
    const auto client = client_with(policy);
    const auto handler = [&](const Result<Stock>& stock) {
      EXPECT_TRUE(stock.from_fallback());
      EXPECT_THROW(static_cast<void>(client.call<reserve>(item)), std::logic_error);
      answered_on = std::this_thread::get_id();
    };
    client.async_call<get_stock>(read_only, item, [] { return Stock{}; }, handler);
  }
  EXPECT_THAT(answered_on,
              testing::AllOf(testing::Ne(std::thread::id{}), testing::Ne(std::this_thread::get_id())));
}

TEST(GrpcSending, DestroyingAClientCancelsItsCallsAndThoseThatTheyStart) {
  const InventoryServer server{InventoryServer::hang};
  std::vector<Reason> reasons;
  {
    const auto client = client_of(server);
    client.async_call<reserve>({}, item, [&](const Result<Stock>& first) {
      reasons.push_back(first.reason());
      client.async_call<reserve>({}, item,
                                 [&](const Result<Stock>& next) { reasons.push_back(next.reason()); });
    });
    await([&] { return server.running() == 1; });
  }
  EXPECT_THAT(reasons, testing::ElementsAre(Reason::cancelled, Reason::cancelled));
}

TEST(GrpcSending, ABlockedCallOutlivesItsClient) {
  const InventoryServer server{InventoryServer::hang};
  auto client = std::make_unique<InventoryClient>(Policy{patient({server.address()})},
                                                  grpc::InsecureChannelCredentials());
  auto blocked = std::async(std::launch::async, [&used = *client] { return used.call<reserve>(item); });
  await([&] { return server.running() == 1; });
  client.reset();
  EXPECT_THAT(blocked.get().error().message(), testing::StartsWith("inventory: cancelled"));
}

TEST(GrpcSending, AHandlerMayDestroyItsClient) {
  const InventoryServer server{in_stock};
  std::optional<InventoryClient> client{std::in_place, Policy{patient({server.address()})},
                                        grpc::InsecureChannelCredentials()};
  std::atomic<bool> has_returned = false;
  std::promise<bool> succeeded;
  auto future = succeeded.get_future();
  client->async_call<reserve>({}, item, [&, done = std::move(succeeded)](const Result<Stock>& stock) mutable {
    await([&] { return has_returned.load(); });
    client.reset();
    done.set_value_at_thread_exit(stock.has_value());
  });
  has_returned = true;
  EXPECT_TRUE(future.get());
}

}  // namespace
}  // namespace ballast

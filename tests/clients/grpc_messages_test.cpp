// What goes into a call, and what is made of its status.

#include "grpc_support.hpp"

namespace ballast {
namespace {

static_assert(detail::is_prepare_async<&shop::Inventory::Stub::PrepareAsyncGetStock>());

TEST(GrpcMessages, CodesMeanWhatTheyDoToTheSidecar) {
  using enum Reason;
  const std::vector<std::tuple<grpc::StatusCode, HeaderList, Reason, int>> cases{
      {grpc::NOT_FOUND, {}, caller_fault, 1},
      {grpc::UNIMPLEMENTED, {}, caller_fault, 1},
      {grpc::RESOURCE_EXHAUSTED, {}, overloaded, 3},
      {grpc::UNAVAILABLE, {}, failed, 3},
      {grpc::DEADLINE_EXCEEDED, {}, timeout, 3},
      {grpc::UNAVAILABLE, {{"ballast-reason", "bulkhead-full"}}, overloaded, 3},
      {grpc::UNAVAILABLE, {{"grpc-retry-pushback-ms", "1"}}, failed, 3},
      {grpc::UNAVAILABLE, {{"grpc-retry-pushback-ms", "-1"}}, failed, 1}};
  for (const auto& [code, trailers, reason, attempts] : cases) {
    const InventoryServer server{fails(code, trailers)};
    const Error error = client_of(server).call<get_stock>(read_only, item).error();
    EXPECT_EQ(error.reason, reason) << error.message();
    EXPECT_EQ(server.calls(), attempts) << error.message();
    EXPECT_EQ(error.cause.as<GrpcError>()->status.error_code(), code);
  }
}

TEST(GrpcMessages, AnErrorHasTheServersWordsTrailersAndPushback) {
  const InventoryServer server{
      fails(grpc::RESOURCE_EXHAUSTED, {{"grpc-retry-pushback-ms", "120000"}, {"quota", "0"}})};
  const Error error = client_of(server).call<get_stock>(read_only, item).error();
  EXPECT_EQ(error.message(), "inventory: overloaded, perhaps executed: gRPC status 8: sorry");
  EXPECT_EQ(error.retry_after, 120s);
  EXPECT_EQ(value_of(error.cause.as<GrpcError>()->metadata, "quota"), "0");
}

TEST(GrpcMessages, AResponseThatCannotBeParsedIsNoValue) {
  const InventoryServer server{[](grpc::ServerContext& /*call*/, Stock& stock) {
    stock.set_warehouse("\xFF");
    return grpc::Status::OK;
  }};
  EXPECT_THAT(client_of(server).call<reserve>(item).error().message(), HasSubstr("could not be parsed"));
}

TEST(GrpcMessages, AServerReadsTheContextThatAClientWrites) {
  Context trusted;
  Context untrusted;
  std::string baggage;
  std::size_t own_keys = 0;
  const InventoryServer server{[&](grpc::ServerContext& call, Stock& /*stock*/) {
    trusted = context_of(call, Caller::trusted);
    untrusted = context_of(call);
    baggage = baggage_of(call).value;
    own_keys = call.client_metadata().count("x-id-bin") + call.client_metadata().count("token");
    return grpc::Status::OK;
  }};
  const Context context{.deadline = Clock{}.now() + 30s, .retries = 1, .priority = Priority::critical};
  const auto configure = [](grpc::ClientContext& call) { call.AddMetadata("token", "t"); };
  ASSERT_TRUE(client_of(server, {.configure = configure})
                  .call<reserve>({.context = context}, {item, {{"Baggage", "user=7"}, {"X-Id-Bin", "\n"}}}));
  EXPECT_LT(std::chrono::abs(trusted.deadline - context.deadline), 10s);
  EXPECT_EQ(trusted.retries, 1);
  EXPECT_EQ(trusted.priority, Priority::critical);
  EXPECT_EQ(untrusted.priority, Priority::normal);
  EXPECT_THAT(baggage, testing::EndsWith(",user=7"));
  EXPECT_EQ(own_keys, 2);

  // Any client's own deadline counts.
  ASSERT_TRUE(client_of(server, {.propagate = false}).call<reserve>({.context = context}, item));
  EXPECT_LT(std::chrono::abs(trusted.deadline - context.deadline), 10s);
  EXPECT_EQ(trusted.retries, std::nullopt);

  PolicySettings endless = patient({server.address()});
  endless.timeout = forever;
  ASSERT_TRUE(client_with(Policy{endless}).call<reserve>(item));
  EXPECT_EQ(trusted.deadline, never);
}

TEST(GrpcMessages, ATimeoutOfCenturiesDoesNotWrapRound) {
  struct Arrival : grpc::ServerContextBase {
    Arrival(gpr_timespec deadline, grpc_metadata_array none) : ServerContextBase{deadline, &none} {}
  };
  const auto deadline_in = [](std::int64_t hours) {
    const gpr_timespec span = gpr_time_from_hours(hours, GPR_TIMESPAN);
    return context_of(Arrival{gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC), span), {}}).deadline;
  };
  for (std::int64_t hours = 2'500'000; hours < 100'000'000; hours *= 2)
    EXPECT_GT(deadline_in(hours), Clock{}.now() + 24h) << hours;
  const Instant passed = deadline_in(-1);
  EXPECT_LE(passed, Clock{}.now());
}

TEST(GrpcMessages, MetadataThatWouldAbortTheProcessIsRefusedUnsent) {
  const InventoryServer server{in_stock};
  const auto client = client_of(server);
  for (const Header& entry :
       HeaderList{{"", "a"}, {"a b", "c"}, {":path", "/"}, {"a", "b\n"}, {"grpc-timeout", "1S"}}) {
    EXPECT_THAT(client.call<reserve>({item, {entry}}).error().message(),
                HasSubstr("caller-fault, not executed: "));
  }
  EXPECT_EQ(server.calls(), 0);
}

TEST(GrpcMessages, ABadSetUpIsRefused) {
  const Port dead;
  const Policy policy{patient({dead.address()})};
  grpc::ChannelArguments retrying;
  retrying.SetInt(GRPC_ARG_ENABLE_RETRIES, 1);
  EXPECT_THROW(client_with(policy, {.arguments = retrying}), std::invalid_argument);
  EXPECT_THROW(client_with(policy, {.threads = 0}), std::invalid_argument);
  EXPECT_THROW(client_with(Policy{patient({})}), std::invalid_argument);
  EXPECT_THROW(InventoryClient(policy, nullptr), std::invalid_argument);
  EXPECT_THROW(client_with(Policy{patient({"https://" + dead.address()})}), std::invalid_argument);

  PolicySettings tied = patient({dead.address(), "unix:" + testing::TempDir() + "caf\xC3\xA9"});
  tied.hedge = {.tied = true};
  EXPECT_THROW(client_with(Policy{tied}), std::invalid_argument);
}

}  // namespace
}  // namespace ballast

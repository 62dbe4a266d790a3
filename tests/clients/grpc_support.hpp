#pragma once

#include <future>
#include <utility>

#include "ballast/grpc.hpp"
#include "servers/inventory_server.hpp"
#include "support.hpp"

namespace ballast {

using sample::InventoryServer;
using shop::Stock;
using InventoryClient = GrpcClient<shop::Inventory>;

inline constexpr auto get_stock = &shop::Inventory::Stub::AsyncGetStock;
inline constexpr auto reserve = &shop::Inventory::Stub::AsyncReserve;
inline const shop::Item item;

inline grpc::Status in_stock(grpc::ServerContext& /*call*/, Stock& stock) {
  stock.set_count(12);
  return grpc::Status::OK;
}

inline InventoryServer::Handler fails(grpc::StatusCode code, HeaderList trailers = {}) {
  return [code, kept = std::move(trailers)](grpc::ServerContext& call, Stock& /*stock*/) {
    for (const auto& [name, value] : kept) call.AddTrailingMetadata(name, value);
    return grpc::Status{code, "sorry"};
  };
}

inline InventoryClient client_with(const Policy& policy, GrpcOptions options = {}) {
  return {policy, grpc::InsecureChannelCredentials(), std::move(options)};
}

inline InventoryClient client_of(const InventoryServer& server, GrpcOptions options = {}) {
  return client_with(Policy{patient({server.address()})}, std::move(options));
}

inline std::future<Result<Stock>> begin_call(const InventoryClient& client, const Terms& terms = {}) {
  std::promise<Result<Stock>> promise;
  auto future = promise.get_future();
  client.async_call<reserve>(terms, item, [kept = std::move(promise)](Result<Stock> stock) mutable {
    kept.set_value(std::move(stock));
  });
  return future;
}

}  // namespace ballast

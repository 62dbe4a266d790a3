// gRPC: a server hands its context on to a read that is hedged past a replica that hangs, and a callback.

#include "ballast/grpc.hpp"

#include <future>
#include <iostream>

#include "servers/inventory_server.hpp"

using namespace std::chrono_literals;
using sample::InventoryServer;
using shop::Inventory;

int main() {
  const InventoryServer stuck{InventoryServer::hang};
  const InventoryServer healthy{[](grpc::ServerContext& /*call*/, shop::Stock& stock) {
    stock.set_count(12);
    return grpc::Status::OK;
  }};
  const ballast::Policy policy{
      {.name = "warehouse", .endpoints = {stuck.address(), healthy.address()}, .hedge = {.after = 20ms}}};
  const ballast::GrpcClient<Inventory> warehouse{policy, grpc::InsecureChannelCredentials()};

  shop::Item item;
  item.set_sku("42");

  const InventoryServer front{[&](grpc::ServerContext& call, shop::Stock& answer) {
    const auto stock = warehouse.call<&Inventory::Stub::AsyncGetStock>(
        {.safety = ballast::read_only, .context = ballast::context_of(call)},
        {item, {ballast::baggage_of(call)}});
    if (!stock) return grpc::Status{grpc::UNAVAILABLE, stock.error().message()};
    answer = *stock;
    return grpc::Status::OK;
  }};
  const ballast::GrpcClient<Inventory> inventory{ballast::Policy{{.name = "inventory", .timeout = 5s}},
                                                 grpc::InsecureChannelCredentials(),
                                                 {.address = front.address()}};

  std::promise<int> promise;
  std::future<int> count = promise.get_future();
  inventory.async_call<&Inventory::Stub::AsyncGetStock>(
      ballast::read_only, item, [done = std::move(promise)](ballast::Result<shop::Stock> stock) mutable {
        std::cout << (stock ? std::to_string(stock->count()) : stock.error().message()) << '\n';
        done.set_value(stock ? stock->count() : 0);
      });
  return count.get() == 12 ? 0 : 1;
}

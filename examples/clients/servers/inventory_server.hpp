#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <utility>

#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <inventory.grpc.pb.h>

namespace sample {

/// A gRPC server on loopback, whose two methods are one function.
class InventoryServer final : shop::Inventory::Service {
 public:
  using Handler = std::function<grpc::Status(grpc::ServerContext&, shop::Stock&)>;

  explicit InventoryServer(Handler handler, const std::string& address = "127.0.0.1:0")
      : handler_{std::move(handler)} {
    server_ = grpc::ServerBuilder{}
                  .AddListeningPort(address, grpc::InsecureServerCredentials(), &port_)
                  .RegisterService(this)
                  .BuildAndStart();
  }
  ~InventoryServer() override { cut_off(); }

  /// A handler that answers only when its caller has left.
  static grpc::Status hang(grpc::ServerContext& call, shop::Stock& /*stock*/) {
    while (!call.IsCancelled()) std::this_thread::sleep_for(std::chrono::milliseconds{1});
    return grpc::Status::CANCELLED;
  }

  /// Closes its connections, whatever runs on them.
  void cut_off() { server_->Shutdown(std::chrono::system_clock::now()); }

  [[nodiscard]] std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
  /// How many have come, and how many of those are still being handled.
  [[nodiscard]] int calls() const { return calls_; }
  [[nodiscard]] int running() const { return running_; }

 private:
  grpc::Status GetStock(grpc::ServerContext* call, const shop::Item* /*item*/, shop::Stock* stock) override {
    ++running_;
    ++calls_;
    grpc::Status status = handler_(*call, *stock);
    --running_;
    return status;
  }
  grpc::Status Reserve(grpc::ServerContext* call, const shop::Item* item, shop::Stock* stock) override {
    return GetStock(call, item, stock);
  }

  const Handler handler_;
  std::atomic<int> calls_ = 0;
  std::atomic<int> running_ = 0;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace sample

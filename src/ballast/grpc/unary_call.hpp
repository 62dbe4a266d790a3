#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include <grpcpp/support/async_unary_call.h>

#include "ballast/grpc/driver.hpp"

namespace ballast::detail {

template <class Pointer>
struct UnaryMethod {
  static_assert(sizeof(Pointer) == 0,
                "name a unary method in its Async form, as in &Inventory::Stub::AsyncGetStock");
};

template <class S, class In, class Out>
struct UnaryMethod<std::unique_ptr<grpc::ClientAsyncResponseReader<Out>> (S::*)(
    grpc::ClientContext*, const In&, grpc::CompletionQueue*)> {
  using Stub = S;
  using Request = GrpcRequest<In>;
  using Response = Out;
};

template <auto method>
using RequestOf = typename UnaryMethod<decltype(method)>::Request;
template <auto method>
using ResponseOf = typename UnaryMethod<decltype(method)>::Response;

/// That form has the type of the Async one, and would never start. Only its name tells them apart.
template <auto method>
consteval bool is_prepare_async() {
  return std::string_view{__PRETTY_FUNCTION__}.contains("Stub::PrepareAsync");
}

/// By the index of an attempt's endpoint.
template <class Stub>
using Stubs = std::vector<std::unique_ptr<Stub>>;

/// Gives a driver the messages of one method.
template <auto method>
class UnaryCall final : public GrpcDriver {
  static_assert(!is_prepare_async<method>(), "name the method's Async form, not its PrepareAsync form");
  using Stub = typename UnaryMethod<decltype(method)>::Stub;
  using Response = ResponseOf<method>;

 public:
  using Ended = std::move_only_function<void(const Ending&, Reply<Response>)>;

  /// `ended` runs on any thread, perhaps from within `begin`.
  UnaryCall(std::shared_ptr<const Channels> channels, std::shared_ptr<const Stubs<Stub>> stubs,
            const Poller& poller, const Terms& terms, bool can_fall_back, RequestOf<method> request,
            Ended ended)
      : GrpcDriver{std::move(channels), poller, terms, can_fall_back, std::move(request.metadata)},
        stubs_{std::move(stubs)},
        message_{std::move(request.message)},
        ended_{std::move(ended)} {}

 private:
  struct UnaryRpc final : Rpc {
    Response response;
    std::unique_ptr<grpc::ClientAsyncResponseReader<Response>> reader;
  };

  std::shared_ptr<Rpc> make_rpc() override { return std::make_shared<UnaryRpc>(); }

  void send(Rpc& rpc, void* tag) override {
    auto& unary = static_cast<UnaryRpc&>(rpc);
    Stub& stub = *stubs_->at(rpc.flight->attempt.endpoint.index);
    unary.reader = (stub.*method)(&rpc.context, message_, queue().get());
    unary.reader->Finish(&unary.response, &rpc.status, tag);
  }

  void receive(Rpc& rpc, Cause cause, const Reading& reading) override {
    Reply<Response> reply{.cause = std::move(cause)};
    if (!reply.cause) reply.value = std::move(static_cast<UnaryRpc&>(rpc).response);
    land(*rpc.flight, std::move(reply), reading, last_);
  }

  void answer() override { std::exchange(ended_, nullptr)(ending(), std::move(last_)); }

  const std::shared_ptr<const Stubs<Stub>> stubs_;
  const decltype(RequestOf<method>::message) message_;
  Ended ended_;
  Reply<Response> last_;
};

}  // namespace ballast::detail

#pragma once

#include <concepts>
#include <future>
#include <memory>
#include <stdexcept>
#include <utility>

#include "ballast/grpc/metadata.hpp"
#include "ballast/grpc/unary_call.hpp"

namespace ballast {

/// Makes the unary calls of a generated `Service` under a policy, with a channel to each endpoint. A method
/// is named by its stub's Async form: `call<&Inventory::Stub::AsyncGetStock>(…)`. Thread-safe.
///
/// Destroying it cancels the calls that still run, and waits for their handlers unless one of them does it.
template <class Service>
class GrpcClient : Pinned {
  using Stub = typename Service::Stub;

 public:
  template <auto method>
  using ResultOf = Result<detail::ResponseOf<method>>;

  /// Throws `std::invalid_argument` if there is no endpoint, or if the options cannot work.
  GrpcClient(Policy policy, const std::shared_ptr<grpc::ChannelCredentials>& credentials,
             GrpcOptions options = {})
      : channels_{std::make_shared<detail::Channels>(std::move(policy), credentials, std::move(options))},
        poller_{channels_->options.threads} {
    for (const auto& channel : channels_->to) stubs_->push_back(Service::NewStub(channel));
  }

  /// As `Policy::call`. Throws `std::logic_error` in a handler of this client, which must not wait for it.
  template <auto method, detail::Fallback F = detail::NoFallback>
  ResultOf<method> call(const Terms& terms, detail::RequestOf<method> request, F&& fallback = {}) const {
    if (poller_.runs_this_thread())
      throw std::logic_error{"a handler cannot wait for its own GrpcClient; use async_call there"};
    using Last = detail::Reply<detail::ResponseOf<method>>;
    const auto policy = channels_->policy.state();  // the client may be destroyed while this waits
    std::promise<std::pair<Ending, Last>> promise;
    auto future = promise.get_future();
    begin<method>(terms, std::move(request), detail::has_fallback<std::remove_reference_t<F>>,
                  [kept = std::move(promise)](const Ending& ending, Last last) mutable {
                    kept.set_value({ending, std::move(last)});
                  });
    auto [ending, last] = future.get();
    return detail::conclude(*policy, terms.safety_or_write(), ending, last, fallback);
  }

  /// The same for a write.
  template <auto method, detail::Fallback F = detail::NoFallback>
  ResultOf<method> call(detail::RequestOf<method> request, F&& fallback = {}) const {
    return call<method>(Terms{}, std::move(request), std::forward<F>(fallback));
  }

  /// Returns at once. `fallback` and `handler` run on a thread of the client, never from within this
  /// function. They must be quick, and `handler` must not throw.
  template <auto method, detail::Fallback F, std::invocable<ResultOf<method>> Handler>
  void async_call(const Terms& terms, detail::RequestOf<method> request, F fallback, Handler handler) const {
    auto answer = [policy = channels_->policy, safety = terms.safety_or_write(),
                   substitute = std::move(fallback),
                   handle = std::move(handler)](const Ending& ending, auto& last) mutable {
      std::move(handle)(detail::conclude(*policy.state(), safety, ending, last, substitute));
    };
    begin<method>(terms, std::move(request), detail::has_fallback<F>, on_poller(std::move(answer)));
  }

  /// The same with no fallback.
  template <auto method, std::invocable<ResultOf<method>> Handler>
  void async_call(const Terms& terms, detail::RequestOf<method> request, Handler handler) const {
    async_call<method>(terms, std::move(request), detail::NoFallback{}, std::move(handler));
  }

 private:
  template <auto method>
  void begin(const Terms& terms, detail::RequestOf<method> request, bool can_fall_back,
             typename detail::UnaryCall<method>::Ended ended) const {
    if (auto flaw = detail::flaw_in_metadata(request.metadata))
      return ended(detail::malformed_request, {.cause = Cause::returned(std::move(*flaw))});
    std::make_shared<detail::UnaryCall<method>>(channels_, stubs_, poller_, terms, can_fall_back,
                                                std::move(request), std::move(ended))
        ->begin();
  }

  /// A function that has `answer` run on the poller. Its task keeps the queue open for calls that follow on.
  auto on_poller(auto answer) const {
    return [queue = poller_.queue(), kept = std::move(answer)](const Ending& ending, auto last) mutable {
      detail::Poller::post(queue, [queue, ending, reply = std::move(last), run = std::move(kept)]() mutable {
        run(ending, reply);
      });
    };
  }

  const std::shared_ptr<const detail::Channels> channels_;
  const std::shared_ptr<detail::Stubs<Stub>> stubs_ = std::make_shared<detail::Stubs<Stub>>();
  detail::Poller poller_;  // last, so that the handlers that it waits for can still call
};

}  // namespace ballast

#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include <boost/asio/async_result.hpp>

#include "ballast/asio/driver.hpp"
#include "ballast/library/policy.hpp"

namespace ballast {
namespace detail {

template <class C>
using AsyncReply = typename AsyncWork<Returned<C, Attempt>>::Made;

template <class C>
using AsyncResult = Result<typename AsyncReply<C>::Value>;

/// Owns the callee, the fallback and the caller's handler.
template <class C, class F, class Handler>
class AsyncCall final : public AsioDriver {
 public:
  AsyncCall(const boost::asio::any_io_executor& executor, const Policy& policy, Terms terms, C callee,
            F fallback, Handler handler)
      : AsioDriver{executor, policy.state(), std::move(terms), has_fallback<F>},
        callee_{std::move(callee)},
        fallback_{std::move(fallback)},
        home_{boost::asio::get_associated_executor(handler, executor)},
        handler_{std::move(handler)} {}

 private:
  using Made = AsyncReply<C>;

  std::shared_ptr<AsyncCall> share() { return std::static_pointer_cast<AsyncCall>(shared_from_this()); }

  void launch(std::size_t slot, const std::shared_ptr<Flight>& flight) override {
    const auto done = [self = share(), flight](Made reply) {
      self->later(
          [self, flight, kept = std::move(reply)]() mutable { self->land(*flight, std::move(kept)); });
    };
    try {
      start(slot, offer(callee_, flight->attempt), done);
    } catch (...) {
      done(Made{.cause = Cause::caught()});
    }
  }

  void land(Flight& flight, Made reply) {
    flight.land();
    reply.attempt = flight.attempt.number;
    const Judge judge{
        .of_call = terms().classifier, .of_policy = policy().options.classifier, .of_driver = &asio_rules()};
    if (report(reply.attempt, judge(reply))) std::move(reply).supersede(last_);
    step();
  }

  void answer() override {
    boost::asio::post(home_.get_executor(), [self = share()] { self->complete(); });
  }

  /// Runs on the handler's executor, which is where its cancellation slot may be touched.
  void complete() {
    const auto work = std::move(home_);
    Handler handler = std::move(handler_);
    boost::asio::get_associated_cancellation_slot(handler).clear();
    std::move(handler)(conclude(policy(), terms().safety_or_write(), ending(), last_, fallback_));
  }

  C callee_;
  F fallback_;
  boost::asio::executor_work_guard<boost::asio::associated_executor_t<Handler, boost::asio::any_io_executor>>
      home_;
  Handler handler_;
  Made last_;
};

struct StartAsyncCall {
  template <class Handler, class C, class F>
  void operator()(Handler handler, const Policy& policy, Terms terms, C callee, F fallback) const {
    using boost::asio::cancellation_type;
    auto slot = boost::asio::get_associated_cancellation_slot(handler);
    const auto call = std::make_shared<AsyncCall<C, F, Handler>>(
        executor, policy, std::move(terms), std::move(callee), std::move(fallback), std::move(handler));
    if (slot.is_connected()) {
      // Total cancellation promises that nothing has happened, which no remote call can.
      slot.assign([cancel = call->canceller()](cancellation_type type) {
        if (!!(type & (cancellation_type::terminal | cancellation_type::partial))) cancel();
      });
    }
    call->begin();
  }

  boost::asio::any_io_executor executor;
};

}  // namespace detail

/// `Policy::call` for Asio. It completes with one argument, a `Result`, and never from within this function.
///
/// `callee` takes `const Attempt&` or nothing, and returns an `awaitable` or a `deferred` operation. It runs
/// on a strand of `executor`. An attempt that ignores cancellation can outlive the call, so the callee should
/// own what it captures. `fallback` is an ordinary function, and runs on the handler's executor.
template <detail::MayTake<Attempt> C, detail::Fallback F, class Token>
auto async_call(boost::asio::any_io_executor executor, Policy policy, Terms terms, C callee, F fallback,
                Token&& token) {
  return boost::asio::async_initiate<Token, void(detail::AsyncResult<C>)>(
      detail::StartAsyncCall{std::move(executor)}, token, std::move(policy), std::move(terms),
      std::move(callee), std::move(fallback));
}

/// The same with no fallback.
template <detail::MayTake<Attempt> C, class Token>
auto async_call(boost::asio::any_io_executor executor, Policy policy, Terms terms, C callee, Token&& token) {
  return async_call(std::move(executor), std::move(policy), std::move(terms), std::move(callee),
                    detail::NoFallback{}, std::forward<Token>(token));
}

}  // namespace ballast

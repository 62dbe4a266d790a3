#pragma once

#include <exception>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/error.hpp>
#include <boost/system/system_error.hpp>

#include "ballast/library/classifier.hpp"
#include "ballast/library/drive/reply.hpp"

// Turns what an asynchronous callee returns, a coroutine or an operation, into a `Reply`.

namespace ballast::detail {

/// What the errors of Boost and Asio mean, beyond the standard conditions.
[[nodiscard]] inline const Classifier& asio_rules() {
  static constexpr auto of_code = [](const boost::system::error_code& code) {
    namespace error = boost::asio::error;
    if (code == error::eof) return Outcome::connection_lost();
    if (code == error::host_not_found || code == error::host_not_found_try_again)
      return Outcome::never_sent();
    return classify(code);
  };
  static const Classifier rules =
      Classifier{}.on_error<boost::system::error_code>(of_code).on_error<boost::system::system_error>(
          [](const boost::system::system_error& error) { return of_code(error.code()); });
  return rules;
}

template <class T>
concept Status = std::same_as<T, boost::system::error_code> || std::same_as<T, std::error_code> ||
                 std::same_as<T, std::exception_ptr>;

/// The reply of an operation that completes with these arguments.
template <class... Values>
auto reply_of(Values... values) {
  const auto pack = [&] {
    if constexpr (sizeof...(Values) == 1) {
      return std::get<0>(std::tuple<Values...>{std::move(values)...});
    } else if constexpr (sizeof...(Values) > 1) {
      return std::tuple<Values...>{std::move(values)...};
    }
  };
  Reply<ValueOf<decltype(pack())>> reply;
  reply.capture(pack);
  return reply;
}

template <class... Values>
auto completion(Values... values) {
  return reply_of(std::move(values)...);
}

template <class First, class... Values>
  requires Status<First>
auto completion(First status, Values... values) {
  using Made = decltype(reply_of(std::move(values)...));
  if (!status) return reply_of(std::move(values)...);
  if constexpr (std::same_as<First, std::exception_ptr>) {
    return Made{.cause = Cause::thrown(status)};
  } else {
    return Made{.cause = Cause::returned(status)};
  }
}

template <class Signature>
struct Completing;
template <class... Arguments>
struct Completing<void(Arguments...)>
    : std::type_identity<decltype(completion(std::declval<std::decay_t<Arguments>>()...))> {};

/// An operation that waits for its handler, as `deferred` makes them.
template <class Operation>
struct AsyncWork {
  using Made = typename Completing<boost::asio::completion_signature_of_t<Operation>>::type;

  /// `dress` gives a handler its executor and cancellation slot.
  static void start(const auto& /*executor*/, Operation operation, auto dress, const auto& done) {
    std::move(operation)(dress([done](auto... arguments) { done(completion(std::move(arguments)...)); }));
  }
};

template <class R, class Executor>
struct AsyncWork<boost::asio::awaitable<R, Executor>> {
  using Made = Reply<ValueOf<R>>;

  static void start(const auto& executor, boost::asio::awaitable<R, Executor> work, auto dress,
                    const auto& done) {
    boost::asio::co_spawn(executor, await(std::move(work)),
                          dress([done](const std::exception_ptr& exception, Made reply) {
                            if (exception) reply.cause = Cause::thrown(exception);
                            done(std::move(reply));
                          }));
  }

 private:
  // `co_spawn` needs a result with a default value, which `R` may lack.
  static boost::asio::awaitable<Made, Executor> await(boost::asio::awaitable<R, Executor> work) {
    if constexpr (std::is_void_v<R>) {
      co_await std::move(work);
      co_return reply_of();
    } else {
      R returned = co_await std::move(work);
      co_return reply_of(std::move(returned));
    }
  }
};

}  // namespace ballast::detail

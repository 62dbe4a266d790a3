#pragma once

#include <cstddef>
#include <memory>
#include <tuple>
#include <utility>

#include "ballast/library/pool/isolated.hpp"
#include "ballast/library/pool/ownership.hpp"

namespace ballast {

/// Threads for callees that cannot be trusted to return: the caller leaves on time, and they stay behind.
///
/// Threads start as they are needed. There is no queue: with all of them busy, an attempt is refused as
/// `bulkhead_full`. Destroying the pool waits for nothing. Thread-safe.
class ThreadPool : Pinned {
 public:
  /// Throws `std::invalid_argument` if `threads` is zero.
  explicit ThreadPool(std::size_t threads) : workers_{std::make_shared<detail::Workers>(threads)} {}
  ~ThreadPool() { workers_->close(); }

  /// A callee for `Policy::call` that runs `function([attempt,] arguments...)` on this pool. It owns the
  /// arguments and passes them as const, because every attempt needs them unchanged.
  template <class Function, class... Arguments>
  [[nodiscard]] auto isolate(Function function, Arguments... arguments) const {
    static_assert(detail::Stateless<Function>,
                  "work on a pool can outlive its caller, so its function may capture nothing: "
                  "pass what it needs as arguments, by value or as a std::shared_ptr");
    static_assert((detail::Owning<Arguments> && ...),
                  "work on a pool can outlive its caller, so no argument may be a pointer, a reference or "
                  "a view: pass a std::string, a container or a std::shared_ptr");
    static_assert(detail::MayTake<const Function, Attempt, Arguments...>,
                  "the function must take the arguments as const, after an optional const Attempt&");
    return detail::Isolated<Function, Arguments...>{
        .workers = workers_,
        .function = function,
        .arguments = std::make_shared<std::tuple<Arguments...>>(std::move(arguments)...)};
  }

  /// How many threads are in a callee, abandoned ones included.
  [[nodiscard]] std::size_t busy() const { return workers_->busy(); }

 private:
  std::shared_ptr<detail::Workers> workers_;
};

}  // namespace ballast

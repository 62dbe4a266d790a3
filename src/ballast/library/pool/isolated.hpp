#pragma once

#include <memory>
#include <tuple>
#include <utility>

#include "ballast/library/drive/conclude.hpp"
#include "ballast/library/drive/judge.hpp"
#include "ballast/library/pool/driver.hpp"

namespace ballast::detail {

/// A function with its arguments, bound for a thread pool.
template <class Function, class... Arguments>
struct Isolated {
  using Value = ValueOf<Returned<const Function, Attempt, Arguments...>>;

  std::shared_ptr<Workers> workers;
  Function function;
  std::shared_ptr<const std::tuple<Arguments...>> arguments;
};

template <class Callee>
inline constexpr bool is_isolated = false;
template <class... Parts>
inline constexpr bool is_isolated<Isolated<Parts...>> = true;

template <class Task, class F>
auto call_isolated(const std::shared_ptr<PolicyState>& policy, const Terms& terms, const Task& task,
                   F& fallback) {
  Reply<typename Task::Value> last;
  auto work = [function = task.function, arguments = task.arguments, rules = terms.classifier,
               &options = policy->options, &last](const Attempt& attempt) {
    Reply<typename Task::Value> reply{.attempt = attempt.number};
    const auto invoke = [&](const auto&... each) -> decltype(auto) {
      return offer(function, attempt, each...);
    };
    reply.capture([&]() -> decltype(auto) { return std::apply(invoke, *arguments); });
    // The attempt keeps the policy's options alive, and only the caller's thread touches `last`.
    const Outcome outcome = Judge{.of_call = rules, .of_policy = options.classifier}(reply);
    return Landing{.outcome = outcome,
                   .adopt = [&last, kept = std::move(reply)]() mutable { std::move(kept).supersede(last); }};
  };
  const Ending ending = drive(policy, terms, has_fallback<F>, *task.workers, std::move(work));
  return conclude(*policy, terms.safety_or_write(), ending, last, fallback);
}

}  // namespace ballast::detail

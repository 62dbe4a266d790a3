#pragma once

#include "ballast/library/attempt.hpp"
#include "ballast/library/drive/conclude.hpp"
#include "ballast/library/drive/judge.hpp"
#include "ballast/library/drive/policy_state.hpp"
#include "ballast/library/terms.hpp"

namespace ballast::detail {

/// A callee as the blocking driver sees it, whatever its type.
class BlockingWork {
 public:
  virtual Outcome make(const Attempt& attempt) = 0;

 protected:
  ~BlockingWork() = default;
};

/// Drives one Call to its end, making the attempts on this thread.
[[nodiscard]] Ending drive(PolicyState& policy, const Terms& terms, bool can_fall_back, BlockingWork& work);

template <class Callee, class F>
auto call_blocking(PolicyState& policy, const Terms& terms, Callee& callee, F& fallback) {
  struct Work final : BlockingWork {
    Work(Callee& given, const Judge& rules) : function{given}, judge{rules} {}

    Outcome make(const Attempt& attempt) override {
      last.attempt = attempt.number;
      last.capture([&]() -> decltype(auto) { return offer(function, attempt); });
      return judge(last);
    }

    Callee& function;
    Judge judge;
    Reply<ValueOf<Returned<Callee, Attempt>>> last;
  };

  Work work{callee, {.of_call = terms.classifier, .of_policy = policy.options.classifier}};
  const Ending ending = drive(policy, terms, has_fallback<F>, work);
  return conclude(policy, terms.safety, ending, work.last, fallback);
}

}  // namespace ballast::detail

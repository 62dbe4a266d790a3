#include "ballast/once/keeper.hpp"

namespace ballast::detail {

Fate fate_of(const Error& error) {
  // A fallback that failed may have done part of its work.
  if (error.fallback_cause) return Fate::unknown;
  if (error.executed == Executed::no) return Fate::free;
  // `failed` is also what a policy makes of an exception that it does not know.
  const bool answered =
      error.reason < Reason::failed || (error.reason == Reason::failed && !error.cause.exception());
  return answered ? Fate::keep : Fate::unknown;
}

}  // namespace ballast::detail

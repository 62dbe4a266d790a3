#pragma once

#include <string_view>

#include "ballast/config/model.hpp"
#include "ballast/context/methods.hpp"

// What a route's keys say about sending a request twice.

namespace ballast::config {

[[nodiscard]] inline bool is_read(std::string_view method, const Route& route) {
  return route.read_only ? *route.read_only : context::safety_of(method) == Safety::read_only;
}

/// Whether a write may be executed twice, whatever its size.
[[nodiscard]] inline bool is_idempotent(std::string_view method, bool has_key, const Rules& rules) {
  const Idempotent rule = rules.idempotent;
  if (rule == Idempotent::never) return false;
  return rule == Idempotent::always || (rule == Idempotent::keyed && has_key) ||
         context::safety_of(method) == Safety::idempotent;
}

/// Of a request whose body can be replayed.
[[nodiscard]] inline Safety safety_of(std::string_view method, bool has_key, const Route& route) {
  const Idempotent rule = route.rules.idempotent;
  if (rule == Idempotent::never && !route.read_only.value_or(false)) return Safety::write;
  // Even a read is not hedged with a key, since the copy would only be told that the first is in progress.
  if (rule == Idempotent::keyed && has_key) return Safety::idempotent;
  if (is_read(method, route)) return Safety::read_only;
  return is_idempotent(method, false, route.rules) ? Safety::idempotent : Safety::write;
}

}  // namespace ballast::config

#include "ballast/library/classifier.hpp"

#include <algorithm>

namespace ballast {

struct Classifier::Link {
  std::shared_ptr<const Link> earlier;
  const std::type_info* type;
  Erased rule;
};

Classifier Classifier::with(const std::type_info& type, Erased rule) const {
  Classifier longer;
  longer.last_ = std::make_shared<Link>(Link{.earlier = last_, .type = &type, .rule = std::move(rule)});
  return longer;
}

std::optional<Outcome> Classifier::consult(const Link& link, const std::type_info& type,
                                           const void* subject) {
  if (link.earlier) {
    if (const auto outcome = consult(*link.earlier, type, subject)) return outcome;
  }
  try {
    return *link.type == type ? link.rule(subject) : std::nullopt;
  } catch (...) {
    static_cast<void>(Cause::caught());
    return Outcome::failure();
  }
}

Outcome classify(std::error_code code) {
  using enum std::errc;
  const auto is_any = [code](std::initializer_list<std::errc> conditions) {
    return std::ranges::any_of(conditions, [code](std::errc condition) { return code == condition; });
  };
  if (is_any({connection_refused, address_not_available})) return Outcome::never_sent();
  // An established connection can end with these too, so the request may have arrived.
  if (is_any({host_unreachable, network_unreachable, network_down})) {
    return {.reason = Reason::unreachable, .transient = true};
  }
  if (is_any({connection_reset, connection_aborted, network_reset, broken_pipe, not_connected})) {
    return Outcome::connection_lost();
  }
  if (code == timed_out) return Outcome::timed_out();
  if (is_any({too_many_files_open, too_many_files_open_in_system})) {
    return {.reason = Reason::out_of_resources};
  }
  return Outcome::failure();
}

}  // namespace ballast

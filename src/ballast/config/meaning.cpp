#include "ballast/config/meaning.hpp"

#include <algorithm>
#include <variant>

#include "ballast/core/retry/allowance.hpp"

namespace ballast::config {

bool matches(std::string_view pattern, std::string_view path) {
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == path;
  if (!path.starts_with(pattern.substr(0, star))) return false;
  path.remove_prefix(star);
  // Taking each part between stars as early as possible leaves the most for the rest.
  for (pattern.remove_prefix(star + 1); (star = pattern.find('*')) != std::string_view::npos;
       pattern.remove_prefix(star + 1)) {
    const std::size_t found = path.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    path.remove_prefix(found + star);
  }
  return path.ends_with(pattern);
}

bool keeps_copies(const Route& route) {
  return std::ranges::any_of(route.rules.fallback, [](const Fallback& fallback) {
    return std::holds_alternative<StaleCopy>(fallback);
  });
}

std::optional<Claim> claim_of(const Fallback& fallback, Safety safety, bool reads, const Route& route) {
  if (std::holds_alternative<OtherDependency>(fallback))
    return Claim{.safety = safety, .substitute = Substitute::elsewhere};
  if (std::holds_alternative<QueuedDelivery>(fallback)) {
    if (reads) return std::nullopt;
    return Claim{.safety = safety, .substitute = Substitute::same_request};
  }
  return Claim{.safety = reads ? Safety::read_only : Safety::write,
               .substitute = answers_writes(route) ? Substitute::chosen_answer : Substitute::answer};
}

bool has_fallback(Safety safety, bool reads, const Route& route) {
  return std::ranges::any_of(route.rules.fallback, [&](const Fallback& fallback) {
    const auto claim = claim_of(fallback, safety, reads, route);
    return claim && may_fall_back({.reason = Reason::fallback_forced}, claim->safety, claim->substitute);
  });
}

std::uint8_t retries_left(const RetrySettings& retry, const CallTerms& terms, const Ending& ending) {
  const std::uint32_t kept = Allowance::of(Allowance::wanted_by(retry), terms).kept;
  return static_cast<std::uint8_t>(kept - std::min(kept, ending.attempts - 1));
}

}  // namespace ballast::config

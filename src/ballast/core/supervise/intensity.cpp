#include "ballast/core/supervise/intensity.hpp"

#include <algorithm>

#include "ballast/core/retry/backoff.hpp"

namespace ballast {

std::optional<Duration> Intensity::admit(const SupervisionRules& rules, std::size_t child, Instant now) {
  std::erase_if(recent_,
                [&](const Recent& restart) { return !restart.is_held && restart.forgotten_at <= now; });
  if (recent_.size() >= rules.max_restarts) return std::nullopt;

  const auto earlier = static_cast<std::uint32_t>(std::ranges::count(recent_, child, &Recent::child));
  const Duration gap =
      Backoff::longest({.backoff = rules.backoff, .max_backoff = rules.max_backoff}, earlier);

  // Nothing is forgotten during a gap, or long gaps would keep a hopeless child from ever being escalated.
  const Duration pause = between(std::max(now, gaps_end_), after(now, gap));
  gaps_end_ = std::max(gaps_end_, after(now, gap));
  for (Recent& restart : recent_) restart.forgotten_at = after(restart.forgotten_at, pause);
  recent_.push_back({.child = child, .forgotten_at = after(gaps_end_, rules.within)});
  return gap;
}

void Intensity::release(std::size_t child) {
  for (Recent& restart : recent_) restart.is_held &= restart.child != child;
}

}  // namespace ballast

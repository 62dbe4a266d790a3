#include "ballast/config/routes.hpp"

#include <algorithm>
#include <string>

#include <fnmatch.h>

namespace ballast::config {

// Only a star of `earlier` can match a star of `later`, so matching one pattern against the other's text
// decides for every path.
bool covers(std::string_view earlier, const std::string& later) {
  if (earlier == "/*") return true;  // every path starts with a slash
  const auto star = earlier.find('*');
  if (star == std::string_view::npos) return earlier == later;
  if (!later.starts_with(earlier.substr(0, star))) return false;
  std::string pattern;
  for (const char letter : earlier) pattern.append(letter == '[' || letter == '\\' ? "\\" : "") += letter;
  return ::fnmatch(pattern.c_str(), later.c_str(), 0) == 0;
}

void note_own_stages(const Field& item, const PolicySettings& inherited, Route& route) {
  const PolicySettings& policy = route.rules.policy;
  const auto changes = [&](const auto& stage, const auto& has_own_limit) {
    const bool tenants = item.find("tenants") && (std::ranges::any_of(policy.tenants, has_own_limit) ||
                                                  std::ranges::any_of(inherited.tenants, has_own_limit));
    return stage.is_per_tenant() && (tenants || item.find("max_tenants"));
  };
  route.own_rate_limit =
      item.find("rate_limit") ||
      changes(policy.rate_limit, [](const TenantSettings& tenant) { return tenant.rate || tenant.burst; });
  route.own_bulkhead = item.find("bulkhead") || changes(policy.bulkhead, [](const TenantSettings& tenant) {
                         return tenant.limit.has_value();
                       });
  route.own_fallback = item.find("fallback").has_value();
}

void check_shadows(const std::vector<Route>& routes, Report& report) {
  for (auto later = routes.begin(); later != routes.end() && !report.full(); ++later) {
    const auto earlier = std::find_if(routes.begin(), later, [&](const Route& route) {
      return (route.method.empty() || route.method == later->method) && covers(route.path, later->path);
    });
    if (earlier == later) continue;
    const std::string first = shown(earlier->match) + " of line " + std::to_string(earlier->lines.at(""));
    const bool is_repeat = earlier->method == later->method && covers(later->path, earlier->path);
    report.add(later->lines.at(""),
               is_repeat
                   ? "`routes` repeats the match " + first + "; only the first would apply, so merge them"
                   : "the route " + shown(later->match) + " would never apply, because " + first +
                         " takes all its requests; put the narrower route first");
  }
}

}  // namespace ballast::config

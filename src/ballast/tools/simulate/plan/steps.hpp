#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/config/text.hpp"
#include "ballast/tools/simulate/plan/plan.hpp"

// The steps of `make_plan`, in their order.

namespace ballast::tools::simulate {

/// Makes the tiers and their links.
void lay_out_fleet(Plan& plan, config::Report& report);

/// Follows each load through the fleet, and makes the stops on its way.
void trace_loads(Plan& plan, config::Report& report);

/// Such as "`odrers` is no service; did you mean `orders`?"
template <class List, class NameOf>
[[nodiscard]] std::string not_among(std::string_view name, std::string_view kind, const List& list,
                                    NameOf name_of) {
  std::vector<std::string_view> names;
  names.reserve(list.size());
  for (const auto& one : list) names.emplace_back(std::invoke(name_of, one));
  return config::shown(name) + " is no " + std::string{kind} + "; " +
         (names.empty() ? "there is none" : config::suggestion(name, names));
}

[[nodiscard]] inline std::string no_such_service(std::string_view name, const Plan& plan) {
  return not_among(name, "service that the sidecars name", plan.tiers,
                   [](const Tier& tier) -> const std::string& { return tier.service.name; });
}

}  // namespace ballast::tools::simulate

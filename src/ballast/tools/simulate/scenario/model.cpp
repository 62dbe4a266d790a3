#include "ballast/tools/simulate/scenario/model.hpp"

#include <array>

namespace ballast::tools::simulate {

void Conditions::overlay(const Conditions& above) {
  const auto take = [&]<class T>(std::optional<T> Conditions::* member) {
    if (above.*member) this->*member = above.*member;
  };
  take(&Conditions::latency);
  take(&Conditions::delay);
  take(&Conditions::stall);
  take(&Conditions::errors);
  take(&Conditions::status);
  take(&Conditions::workers);
  take(&Conditions::queue);
  take(&Conditions::state);
}

std::string Conditions::text() const {
  constexpr auto states = std::to_array<std::string_view>({"up", "down", "unreachable", "hung"});
  std::string list;
  const auto add = [&](std::string_view part) { list.append(list.empty() ? "" : ", ").append(part); };
  if (state) add(states.at(std::to_underlying(*state)));
  if (latency) add("latency " + latency->text());
  if (delay) add("delay " + delay->text());
  if (stall) add(text_of(stall->share, Unit::share) + " stall for " + text_of(stall->span));
  if (errors) add("errors " + text_of(errors, Unit::share));
  if (status) add("status " + std::to_string(*status));
  if (workers) add("workers " + std::to_string(*workers));
  if (queue) add("queue " + std::to_string(*queue));
  return list;
}

}  // namespace ballast::tools::simulate

#pragma once

#include <expected>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ballast/config/fault.hpp"
#include "ballast/config/http.hpp"
#include "ballast/config/load.hpp"
#include "ballast/tools/drill/bounds.hpp"

// A drill's file.

namespace ballast::tools::drill {

using Words = std::vector<std::pair<std::string, std::string>>;

struct Expectation {
  std::string subject{};
  Figure figure = Figure::success;
  Bounds bounds{};
  int line = 0;
};

using Expectations = std::vector<Expectation>;

struct Load {
  config::Address to{};
  config::Match request{.method = "GET", .path = "/"};
  double per_second = 0;
  Duration timeout = std::chrono::seconds{5};
  Words headers{};
  std::string body{};
  /// Each request has an Idempotency-Key of its own.
  bool keyed = false;
};

struct PlannedFault {
  config::Fault fault{};
  /// Its keys and values, which a sidecar reads again.
  Words words{};
  int line = 0;
};

struct Stage {
  std::string name{};
  Duration length{};
  std::vector<PlannedFault> faults{};
  /// Multiplies the rate of the drill's own load.
  double load = 1;
  Expectations expect{};
};

struct Plan {
  /// For messages.
  std::string file{};
  std::string title{};
  std::string hypothesis{};
  /// The admin address of each service.
  std::map<std::string, config::Address> sidecars{};
  std::vector<Load> loads{};
  /// The subject of expectations that name none.
  std::string watch{own_load};
  Stage steady{.name = "steady state"};
  /// Of every stage. Each has a copy.
  Expectations expect{};
  Expectations abort_unless{};
  std::vector<Stage> stages{};
  /// How long the steady state may take to return.
  Duration recovery = std::chrono::seconds{30};
  Duration lease = config::usual_lease;

  /// All that is expected of or injected into, with a line that names each.
  [[nodiscard]] std::map<std::string, int> subjects() const;
};

using Loaded = std::expected<Plan, std::vector<config::Problem>>;

[[nodiscard]] Loaded load(const std::filesystem::path& path);
/// `name` stands for the file in problems.
[[nodiscard]] Loaded parse(std::string_view text, std::string_view name);

}  // namespace ballast::tools::drill
